import { CommandError, notify } from "../errors.ts";
import { initialisedBackend } from "./backend.ts";
import { type Invocation, readArguments } from "./invocation.ts";

const REMOTE_COMMANDS = new Set(["plan", "apply", "destroy", "refresh", "query"]);
const ADVICE = "If the workspace executes locally, set TF_FORCE_LOCAL_BACKEND=1, which makes sure of it.";

/** Only the server knows a workspace's execution mode. Undefined when the run is sure to happen here. */
function remoteRunRisk(invocation: Invocation): string | undefined {
  const { command, directory } = readArguments(invocation);
  if (!REMOTE_COMMANDS.has(command) || invocation.env.TF_FORCE_LOCAL_BACKEND) return undefined;
  const { type } = initialisedBackend(directory, invocation.env);
  if (type !== "cloud" && type !== "remote") return undefined;
  const cause = type === "cloud" ? "a cloud block" : "the remote backend";
  return `with ${cause}, this ${command} may execute remotely, where the official provider runs and Holdfast does not.`;
}

export function warnOfRemoteRun(invocation: Invocation): void {
  const risk = remoteRunRisk(invocation);
  if (risk) notify(`${risk} ${ADVICE}`);
}

/** For commands that report on a plan as Holdfast's. */
export function refuseRemoteRun(invocation: Invocation): void {
  const risk = remoteRunRisk(invocation);
  if (risk) throw new CommandError(`${risk} ${ADVICE}`);
}
