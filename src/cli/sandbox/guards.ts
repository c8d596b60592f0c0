import { resolve } from "node:path";
import { CommandError, requireDirectory } from "../errors.ts";
import { initialisedBackend } from "../terraform/backend.ts";
import { type Arguments, flagValue, isSwitchedOn } from "../terraform/invocation.ts";
import { configuredBackend } from "./configured-backend.ts";
import { isSandboxState } from "./lineage.ts";
import { refuseStrayPlan } from "./saved-plan.ts";
import { isEmptyState, isForeignState, withBackups, workspaceStates } from "./states.ts";

const USE_A_COPY = "Use the sandbox on a copy of the configuration, with no backend, state or .terraform folder.";

/** The files that `-state` and its relatives name. */
export function namedStates(parsed: Arguments): string[] {
  return ["state", "state-out", "backup"]
    .flatMap((name) => flagValue(parsed, name) ?? [])
    .filter((file) => file !== "-" && file !== "")
    .map((file) => resolve(parsed.directory, file));
}

/** A refresh against the sandbox would find nothing of what real state holds, and erase it. */
export function refuseRealState(parsed: Arguments, env: NodeJS.ProcessEnv): void {
  requireDirectory(parsed.directory);
  const backend = initialisedBackend(parsed.directory, env);
  const remote = [backend.type, configuredBackend(parsed.directory)].find((type) => type && type !== "local");
  if (remote) {
    throw new CommandError(
      `${parsed.directory} keeps its state in a remote backend (${remote}), which a sandbox run could erase. ${USE_A_COPY}`,
    );
  }
  const foreign = withBackups([...workspaceStates(backend), ...namedStates(parsed)]).find(isForeignState);
  if (foreign) {
    throw new CommandError(`The sandbox did not write ${foreign}, and a sandbox run could erase it. ${USE_A_COPY}`);
  }
  if (parsed.command === "init") refuseMigration(parsed, env);
  refuseStrayPlan(parsed, true);
}

/** `init` offers to copy local state into a new backend, over whatever is there. */
export function refuseMigration(parsed: Arguments, env: NodeJS.ProcessEnv): void {
  const backend = initialisedBackend(parsed.directory, env);
  const state = workspaceStates(backend).find((file) => isSandboxState(file) && !isEmptyState(file));
  if (!state) return;
  const configured = configuredBackend(parsed.directory);
  const asked = ["migrate-state", "force-copy", "reconfigure"].some((name) => isSwitchedOn(parsed, name));
  const isNewBackend = configured !== undefined && !(configured === "local" && backend.recorded);
  if (asked || isNewBackend) {
    throw new CommandError(
      `${state} was written in the sandbox, and this init could copy it into a backend. ` +
        "Discard it first with `holdfast sandbox reset`.",
    );
  }
}
