import { execFile } from "node:child_process";
import { withProvider } from "../../src/cli/terraform/attach.ts";
import type { Project } from "../support/project.ts";
import { type Outcome, readOutcome } from "../support/runner.ts";

const LONGEST_RUN_MS = 600_000;

/**
 * Runs the real CLI with the provider attached as `holdfast terraform` attaches it, but served from this process.
 * Starting Node for each run would double the cost of a round.
 */
export function runTerraform(project: Project, command: "apply" | "plan"): Promise<Outcome> {
  const { cli, executable, directory: cwd } = project;
  const args = [command, "-json", ...(command === "apply" ? ["-auto-approve"] : [])];
  return withProvider({ cli, executable, args, cwd, env: { ...project.env, GOGC: "off" } }, ({ env }) => {
    return new Promise((resolve) => {
      const options = { cwd, env, timeout: LONGEST_RUN_MS, maxBuffer: Number.POSITIVE_INFINITY };
      const child = execFile(executable, args, options, (_, stdout, stderr) =>
        resolve(readOutcome({ exitCode: child.exitCode, stdout, stderr, output: "" })),
      );
    });
  });
}
