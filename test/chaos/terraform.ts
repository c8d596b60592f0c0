import { withProvider } from "../../src/cli/terraform/attach.ts";
import type { Project } from "../support/project.ts";
import { type Outcome, readOutcome } from "../support/runner.ts";

/** A run that hangs is interrupted, and so fails its round. */
const LONGEST_RUN_MS = 600_000;

/**
 * Runs the real CLI with the provider attached as `holdfast terraform` attaches it, but served from this process.
 * Starting Node for each run would double the cost of a round.
 */
export function runTerraform(project: Project, command: "apply" | "plan"): Promise<Outcome> {
  const { cli, executable, directory: cwd, env } = project;
  const args = [command, "-json", ...(command === "apply" ? ["-auto-approve"] : [])];
  return withProvider({ cli, executable, args, cwd, env }, async (attached) => {
    const { child, result } = project.startProgram(executable, args, { env: { ...attached.env, GOGC: "400" } });
    const timer = setTimeout(() => child.kill("SIGINT"), LONGEST_RUN_MS);
    return readOutcome(await result.finally(() => clearTimeout(timer)));
  });
}
