// Installs the dependencies unless they are there, so that `npm test` and `npm run demo` work on a fresh clone.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const root = new URL("..", import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, root), "utf8"));

function isInstalled([name, version]) {
  const manifest = `node_modules/${name}/package.json`;
  return existsSync(new URL(manifest, root)) && read(manifest).version === version;
}

if (!Object.entries(read("package.json").devDependencies).every(isInstalled)) {
  // Under `npm install --global GIT_URL`, npm hands its own settings down to us.
  execSync("npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund", {
    cwd: root,
    stdio: "inherit",
  });
}
