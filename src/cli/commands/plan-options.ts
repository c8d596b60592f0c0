import { type Command, Option } from "commander";
import { CommandError } from "../errors.ts";
import { CLIS, type Cli, executableVariable, findOnPath } from "../executable.ts";
import { lockFileOf } from "../terraform/backend.ts";
import { type Invocation, readArguments } from "../terraform/invocation.ts";
import { invocationOf } from "../terraform/run.ts";

/** What `plan` would write or say in its own way, where we promise to write nothing. */
const REFUSED = ["out", "generate-config-out", "json"];

/** Makes a command that reports on a plan, and passes the arguments that it does not know on to `plan`. */
export function takesPlanArguments(command: Command): Command {
  return command
    .argument("[plan arguments...]", "such as -chdir=DIR, -var NAME=VALUE, -var-file=FILE and -target=ADDRESS")
    .addOption(
      new Option("--cli <name>", "default: the one that wrote the lock file, else the one on PATH").choices(CLIS),
    )
    .allowUnknownOption();
}

export function planInvocation(given: string[], cli: Cli | undefined): Invocation {
  const isChdir = (arg: string): boolean => arg.startsWith("-chdir=");
  const args = [...given.filter(isChdir), "plan", ...given.filter((arg) => !isChdir(arg))];
  const { directory, flags } = readArguments({ args, cwd: process.cwd(), env: process.env });
  const refused = flags.find(({ name }) => REFUSED.includes(name))?.name;
  if (refused) {
    const fix = refused === "json" ? "Use --json" : "Leave it out";
    throw new CommandError(`This command does not pass -${refused} on to plan. ${fix}, in TF_CLI_ARGS too.`);
  }
  return invocationOf(cli ?? likelyCli(directory), args);
}

function likelyCli(directory: string): Cli {
  if (lockFileOf(directory).includes('"registry.opentofu.org/')) return "tofu";
  return CLIS.find((cli) => process.env[executableVariable(cli)] || findOnPath(cli, process.env)) ?? "terraform";
}
