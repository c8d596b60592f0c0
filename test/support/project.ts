import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, toolchain } from "../../scripts/toolchain.ts";
import { CLIS, type Cli } from "../../src/cli/executable.ts";
import { linkOfficial, mirrorConfiguration } from "../../src/cli/toolchain/mirror.ts";
import { OFFICIAL_VERSION } from "../../src/cli/toolchain/tools.ts";
import { type Sandbox, startSandbox } from "../../src/sandbox/sandbox.ts";
import { onCleanup, temporaryDirectory } from "./cleanup.ts";
import { HOLDFAST, startCommand } from "./command.ts";
import { createRunner, type RunOptions } from "./runner.ts";

export { CLIS };

export interface ProjectOptions {
  cli?: Cli;
  /** Written to main.tf. */
  hcl?: string;
  /** The body of the provider block, which is in provider.tf. Null writes no such file. */
  provider?: string | null;
  /**
   * Whether the official provider (or which version of it) is in the mirror and installed, as after `init`.
   * Needed for `project.official` and for forwarded types. Without it, runs are cheaper.
   */
  official?: boolean | string;
  /** Another project's sandbox, or one with options of your own. By default the project has a new one. */
  sandbox?: Sandbox;
  env?: NodeJS.ProcessEnv;
}

export type Project = Awaited<ReturnType<typeof createProject>>;

/** A root module in a temporary directory, which needs no `init`. It is removed when the test file ends. */
export async function createProject(options: ProjectOptions = {}) {
  const { cli = "terraform", provider = "features {}" } = options;
  const home = temporaryDirectory();
  const directory = join(home, "project");
  mkdirSync(directory);
  const executable = await toolchain[cli]();
  const sandbox = options.sandbox ?? (await ownSandbox());

  const version = options.official === true ? OFFICIAL_VERSION : options.official;
  const mirror = version ? await toolchain.azurerm(version) : temporaryDirectory();
  if (version) await linkOfficial(directory, cli, mirror, version);
  writeFileSync(join(home, "cli.tfrc"), mirrorConfiguration(mirror));

  /** Nothing of the user's but PATH, so no real credential; every request goes to the sandbox's proxy. */
  const env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    CHECKPOINT_DISABLE: "1",
    TF_CLI_CONFIG_FILE: join(home, "cli.tfrc"),
    GO_AZURE_SDK_SKIP_POLLING_DELAY: "true",
    HOLDFAST_CACHE_DIR: join(ROOT, "node_modules/.cache/holdfast"),
    [`HOLDFAST_${cli.toUpperCase()}`]: executable,
    ...sandbox.env,
    ...options.env,
  };
  const start = (file: string, args: string[], more: RunOptions = {}) =>
    startCommand(file, args, { cwd: directory, ...more, env: { ...env, ...more.env } });
  const startHoldfast = (args: string[], more?: RunOptions) => start(process.execPath, [HOLDFAST, ...args], more);

  const read = (file: string) => readFileSync(join(directory, file), "utf8");
  const write = (content: string, file = "main.tf") => {
    mkdirSync(dirname(join(directory, file)), { recursive: true });
    writeFileSync(join(directory, file), content);
  };
  if (provider !== null) write(`provider "azurerm" {\n${provider}\n}\n`, "provider.tf");
  if (options.hcl) write(options.hcl);

  /** Each instance in the local state file, by address. */
  // biome-ignore lint/suspicious/noExplicitAny: tests look at whatever part they need
  function instances(file = "terraform.tfstate"): Record<string, any> {
    if (!existsSync(join(directory, file))) return {};
    const found = {};
    for (const { module, mode, type, name, instances } of JSON.parse(read(file) || "{}").resources ?? []) {
      const address = [module, mode === "data" && "data", type, name].filter(Boolean).join(".");
      for (const instance of instances) {
        found[address + ("index_key" in instance ? `[${JSON.stringify(instance.index_key)}]` : "")] = instance;
      }
    }
    return found;
  }

  return {
    /** `plan`, `apply` and the rest, through Holdfast. */
    ...createRunner((args, more) => startHoldfast([cli, ...args], more)),
    /** The same, with the plain CLI and the official provider. */
    official: createRunner((args, more) => start(executable, args, more)),
    /** Any command of ours, such as `["compare", "--json"]`. */
    holdfast: (args: string[], more?: RunOptions) => startHoldfast(args, more).result,
    startHoldfast,
    /** Any other program, in this directory and environment. */
    startProgram: start,
    cli,
    executable,
    directory,
    env,
    sandbox,
    read,
    write,
    instances,
    /** The attributes of one address in local state. */
    state(address: string) {
      const all = instances();
      if (!all[address]) throw new Error(`State has no ${address}. It has: ${Object.keys(all).join(", ")}`);
      return all[address].attributes;
    },
  };
}

async function ownSandbox() {
  const sandbox = await startSandbox();
  onCleanup(() => sandbox.close());
  return sandbox;
}
