// Installs the dependencies unless they are there, so that `npm test` and `npm run demo` work on a fresh clone.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const root = new URL("..", import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, root), "utf8"));

function isInstalled([name, version]) {
  const manifest = `node_modules/${name}/package.json`;
  return existsSync(new URL(manifest, root)) && read(manifest).version === version;
}

// Without this, npm reports success and leaves a link to a clone that it has deleted.
const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: fromGit } = process.env;
if (fromGit && npm_config_global === "true" && npm_config_install_links !== "true") {
  console.error("To install Holdfast globally from a git URL, npm needs --install-links. Add that, and try again.");
  process.exit(1);
}

if (!Object.entries(read("package.json").devDependencies).every(isInstalled)) {
  // Under `npm install --global GIT_URL`, npm hands its own settings down to us.
  execSync("npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund", {
    cwd: root,
    stdio: "inherit",
  });
}
