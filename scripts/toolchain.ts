// Finds or installs the programs that tests need. `npm run toolchain [NAME...]` prints where they are.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { CommandError, notify, runMain } from "../src/cli/errors.ts";
import { createFolderOnce, ensureProgram, install } from "../src/cli/toolchain/install.ts";
import { OFFICIAL_VERSION, officialProvider, TERRAFORM, TERRAGRUNT, TOFU } from "../src/cli/toolchain/tools.ts";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
const toolbox = { directory: join(ROOT, ".tools"), env: process.env };

/** Each gives an executable, but `azurerm` gives a filesystem mirror. The minimums have all that the tests use. */
export const toolchain = {
  terraform: () => ensureProgram(TERRAFORM, "1.15.0", toolbox),
  tofu: () => ensureProgram(TOFU, "1.11.0", toolbox),
  terragrunt: () => ensureProgram(TERRAGRUNT, "1.0.0", toolbox),
  azurerm: (version = OFFICIAL_VERSION) => install(officialProvider(version), toolbox),
  azurite,
};

/** Azurite has hundreds of dependencies and one test, so it has a package file of its own. */
async function azurite(): Promise<string> {
  const source = join(ROOT, "scripts/azurite");
  const lock = await readFile(join(source, "package-lock.json"));
  const name = `azurite-${createHash("sha256").update(lock).digest("hex").slice(0, 8)}`;
  const folder = await createFolderOnce(join(toolbox.directory, name), async (cwd) => {
    notify("installing Azurite from npm");
    await cp(source, cwd, { recursive: true });
    await promisify(execFile)("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd });
  });
  return join(folder, "node_modules/.bin/azurite-blob");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await runMain(async () => {
    const requested = process.argv.slice(2);
    for (const request of requested.length > 0 ? requested : ["terraform", "tofu", "azurerm"]) {
      const [name = "", version] = request.split("@");
      if (!Object.hasOwn(toolchain, name)) {
        throw new CommandError(`There is no tool "${name}". Choose from ${Object.keys(toolchain).join(", ")}.`);
      }
      console.log(`${request}\t${await toolchain[name as keyof typeof toolchain](version)}`);
    }
    return 0;
  });
}
