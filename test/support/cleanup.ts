import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const pending: (() => unknown)[] = [];

/** Runs when the test file has ended, latest first. Outside vitest, call `cleanUp` yourself. */
export function onCleanup(action: () => unknown) {
  pending.push(action);
}

export async function cleanUp() {
  for (const action of pending.splice(0).reverse()) await action();
}

/** With KEEP_TEST_FILES=1 it stays, for a look at what a test left. */
export function temporaryDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "holdfast-test-")));
  onCleanup(() =>
    process.env.KEEP_TEST_FILES
      ? console.log(`kept ${directory}`)
      : rmSync(directory, { recursive: true, force: true }),
  );
  return directory;
}
