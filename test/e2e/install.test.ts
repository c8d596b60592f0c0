import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/toolchain.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { startCommand, succeeded } from "../support/command.ts";
import { createProject } from "../support/project.ts";

/** With the user's own environment, since npm needs their cache and settings, but not those of `npm test`. */
async function run(cwd: string, file: string, ...args: string[]) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|GIT_(DIR|INDEX))/.test(name)));
  return succeeded(await startCommand(file, args, { cwd, env: { ...env, npm_config_prefer_offline: "true" } }).result)
    .stdout;
}

/** A repository that holds the working tree as it is now, committed or not. */
async function snapshot() {
  const repository = temporaryDirectory();
  const files = (await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(repository, file));
  }
  await run(repository, "git", "init", "--quiet");
  await run(repository, "git", "add", ".");
  const settings = ["user.name=test", "user.email=test@localhost", "commit.gpgsign=false"].flatMap((each) => [
    "-c",
    each,
  ]);
  await run(repository, "git", ...settings, "commit", "--quiet", "--message=snapshot");
  return `git+${pathToFileURL(repository)}`;
}

async function tarball() {
  const folder = temporaryDirectory();
  await run(ROOT, "npm", "pack", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

test.for([
  ["npm pack", tarball],
  ["a git URL", snapshot],
] as const)("installed from %s, the demo runs outside the checkout", async ([, source]) => {
  const folder = temporaryDirectory();
  const options = ["--global", "--install-links", "--prefix", folder, "--no-audit", "--no-fund"];
  await run(folder, "npm", "install", ...options, await source());
  expect(readdirSync(join(folder, "lib/node_modules/holdfast"))).not.toContain("node_modules");

  const project = await createProject();
  const bin = (name: string, ...args: string[]) => project.startProgram(join(folder, "bin", name), args).result;
  expect(succeeded(await bin("holdfast", "demo", "nsg")).stdout).toContain("Apply complete!");
  expect(succeeded(await bin("holdfast-terraform", "version")).stdout).toMatch(/^Terraform v/);
});
