import { expect, test } from "vitest";
import type { Cli } from "../../src/cli/executable.ts";
import { loadCases } from "./case.ts";
import { judge } from "./differences.ts";
import { runCase } from "./run.ts";

// `npm run parity` sets PARITY to the names that it was given, which is nothing for all cases.
const wanted = process.env.PARITY?.split(" ");
const cases = (await loadCases()).filter(([name, { representative }]) =>
  wanted ? wanted.some((part) => name.includes(part)) : representative,
);

test.concurrent.for(cases)("%s", async ([, parityCase]) => {
  const faults = judge(await runCase(parityCase, (process.env.PARITY_CLI ?? "terraform") as Cli), parityCase);
  if (faults.length > 0) expect.fail(`The providers differ:\n${faults.join("\n")}`);
});
