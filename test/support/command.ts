import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../../scripts/toolchain.ts";
import { onCleanup } from "./cleanup.ts";

export const HOLDFAST = join(ROOT, "dist/holdfast.js");

export interface Result {
  exitCode: number | null;
  stdout: string;
  stderr: string;
  /** Both streams, in the order that they came. */
  output: string;
}

export interface CommandOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Written to stdin, which is then closed. Null leaves it open. */
  input?: string | null;
}

export interface Started {
  /** The leader of a process group of its own: `process.kill(-child.pid, "SIGINT")` is a Ctrl-C. */
  child: ChildProcess;
  result: Promise<Result>;
  /** Waits until the output matches, and fails with the output if the command ends first. */
  printed(pattern: RegExp): Promise<RegExpMatchArray>;
}

/** Never blocks: the sandbox that the command talks to lives in this process. */
export function startCommand(file: string, args: string[], { cwd, env, input }: CommandOptions): Started {
  const child = spawn(file, args, { cwd, env, detached: true });
  const seen = { stdout: "", stderr: "", output: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      seen[name] += chunk;
      seen.output += chunk;
      child.emit("output");
    });
  }
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input);
  onCleanup(() => child.pid && child.exitCode === null && !child.signalCode && process.kill(-child.pid, "SIGKILL"));
  const result = new Promise<Result>((resolve, reject) => {
    child.on("error", reject).on("close", (exitCode) => resolve({ exitCode, ...seen }));
  });
  const printed = (pattern: RegExp) =>
    new Promise<RegExpMatchArray>((resolve, reject) => {
      const look = () => {
        const match = seen.output.match(pattern);
        if (match) resolve(match);
      };
      child.on("output", look);
      look();
      result.then(() => reject(new Error(`The command ended without printing ${pattern}:\n${seen.output}`)), reject);
    });
  return { child, result, printed };
}

export function succeeded(result: Result): Result {
  if (result.exitCode !== 0) throw new Error(`The command exited with ${result.exitCode}:\n${result.output}`);
  return result;
}
