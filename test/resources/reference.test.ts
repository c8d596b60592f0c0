import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REFERENCE, referencePages } from "../../scripts/reference.ts";

test("docs/reference is current; if not, run `npm run generate:reference`", () => {
  const onDisk = readdirSync(REFERENCE).map((name) => [name, readFileSync(join(REFERENCE, name), "utf8")]);
  expect(Object.fromEntries(onDisk)).toEqual(referencePages());
});
