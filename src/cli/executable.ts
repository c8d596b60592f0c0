import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import which from "which";
import { CommandError } from "./errors.ts";

export const CLIS = ["terraform", "tofu"] as const;
export type Cli = (typeof CLIS)[number];

export function isCli(name: string | undefined): name is Cli {
  return CLIS.includes(name as Cli);
}

/** The first program of this name on PATH, passing over links to our own bins, which would start us again. */
export function findOnPath(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const own = process.argv[1] && dirname(realpathSync(process.argv[1]));
  const found = which.sync(name, { path: env.PATH ?? env.Path ?? "", all: true, nothrow: true }) ?? [];
  return found.find((file) => dirname(realpathSync(file)) !== own);
}

/** The variable that names the real executable, for when it is not on PATH under its own name. */
export function executableVariable(cli: Cli): string {
  return `HOLDFAST_${cli.toUpperCase()}`;
}

export function findCli(cli: Cli, env: NodeJS.ProcessEnv): string {
  const variable = executableVariable(cli);
  const executable = env[variable] || findOnPath(cli, env);
  if (executable) return executable;
  const other = cli === "terraform" ? "tofu" : "terraform";
  const alternative = findOnPath(other, env) ? ` You do have ${other}: try \`holdfast ${other}\`.` : "";
  throw new CommandError(`${cli} is not on PATH. Install it, or set ${variable} to its path.${alternative}`, 127);
}
