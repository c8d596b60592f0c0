// `npm run parity [NAME...]` runs the cases whose names hold one of the given words, or all of them.
import { spawnSync } from "node:child_process";

const { status } = spawnSync("vitest run --reporter=verbose test/parity/parity.test.ts", {
  env: { ...process.env, PARITY: process.argv.slice(2).join(" ") },
  shell: true,
  stdio: "inherit",
});
process.exit(status ?? 1);
