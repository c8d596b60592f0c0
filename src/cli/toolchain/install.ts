import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { link, mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { CommandError, notify } from "../errors.ts";
import { findOnPath } from "../executable.ts";
import { downloadRelease } from "./release.ts";
import type { Tool } from "./tools.ts";

const run = promisify(execFile);

export interface Toolbox {
  /** Where tools are installed, each in a folder of its own. */
  directory: string;
  env: NodeJS.ProcessEnv;
}

export function toolFolder(tool: Tool, { directory }: Toolbox): string {
  return join(directory, `${tool.name}-${tool.version}`);
}

/** A program that is here already: ours, or one on PATH of at least the given version. */
export async function findProgram(tool: Tool, minimum: string, toolbox: Toolbox): Promise<string | undefined> {
  const installed = join(toolFolder(tool, toolbox), tool.paths[0]);
  if (existsSync(installed)) return installed;
  const onPath = findOnPath(tool.name, toolbox.env);
  if (!onPath) return undefined;
  // A version manager's shim fails when no version is chosen; that is the same as having none.
  const result = await run(onPath, ["--version"], { env: { ...toolbox.env, CHECKPOINT_DISABLE: "1" } }).catch(() => {});
  const version = result?.stdout.match(/\d+\.\d+\.\d+/)?.[0];
  return version && version.localeCompare(minimum, "en", { numeric: true }) >= 0 ? onPath : undefined;
}

export async function ensureProgram(tool: Tool, minimum: string, toolbox: Toolbox): Promise<string> {
  return (await findProgram(tool, minimum, toolbox)) ?? join(await install(tool, toolbox), tool.paths[0]);
}

/** Installs a tool unless it is installed, and returns its folder. */
export function install(tool: Tool, toolbox: Toolbox): Promise<string> {
  return createFolderOnce(toolFolder(tool, toolbox), async (folder, scratch) => {
    const conda = ["micromamba", "mamba", "conda"].map((name) => findOnPath(name, toolbox.env)).find(Boolean);
    notify(`installing ${tool.name} ${tool.version} from ${conda ? "conda-forge" : tool.release.url}`);
    await (conda ? installWithConda(conda, tool, scratch, toolbox.env) : downloadRelease(tool, scratch));

    const files = await readdir(scratch, { recursive: true, withFileTypes: true });
    const executable = files.find(
      (file) => file.isFile() && file.name.startsWith(tool.executable) && !file.name.endsWith(".json"),
    );
    if (!executable) throw new CommandError(`The package of ${tool.name} ${tool.version} holds no executable.`);
    for (const path of tool.paths) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await link(join(executable.parentPath, executable.name), join(folder, path));
    }
  });
}

/** Fills a folder out of sight and renames it into place, so that parallel runs see all of it or none. */
export async function createFolderOnce(
  target: string,
  fill: (folder: string, scratch: string) => Promise<void>,
): Promise<string> {
  if (existsSync(target)) return target;
  await mkdir(dirname(target), { recursive: true });
  const staging = await mkdtemp(`${target}.partial-`);
  try {
    const [folder, scratch] = [join(staging, "folder"), join(staging, "scratch")];
    await Promise.all([mkdir(folder), mkdir(scratch)]);
    await fill(folder, scratch);
    await rename(folder, target);
  } catch (error) {
    if (!existsSync(target)) throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  return target;
}

async function installWithConda(conda: string, tool: Tool, scratch: string, env: NodeJS.ProcessEnv): Promise<void> {
  const wanted = `${tool.condaPackage}==${tool.version}`;
  const channel = ["--override-channels", "--channel", "conda-forge"];
  try {
    await run(
      conda,
      ["create", "--yes", "--quiet", "--no-deps", "--prefix", join(scratch, "env"), ...channel, wanted],
      {
        env,
      },
    );
  } catch (error) {
    throw new CommandError(`Cannot install ${wanted} from conda-forge.\n${(error as Error).message}`);
  }
}
