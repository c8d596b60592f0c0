// Drives random edits through real Terraform under faults. docs/reliability.md has the method.
import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError, Option } from "commander";
import { cleanUp } from "../support/cleanup.ts";
import { runCampaign } from "./campaign.ts";
import { FAMILIES } from "./families.ts";

function positive(text: string): number {
  if (!/^[1-9]\d{0,11}$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 up.");
  return Number(text);
}

const names = Object.keys(FAMILIES);
const { seed = randomInt(1, 1_000_000), ...options } = new Command("npm run chaos --")
  .option("--seed <n>", "the seed of the first story (default: random)", positive)
  .option("--rounds <n>", "rounds in all, ten to a story", positive, 100)
  .option("--workers <n>", "stories that run at once", positive, 10)
  .addOption(new Option("--families <names...>").choices(names).default(names))
  .parse()
  .opts<{ seed?: number; rounds: number; workers: number; families: string[] }>();

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => cleanUp().finally(() => process.exit(130)));

console.log(`${options.rounds} rounds from seed ${seed}`);
try {
  const { tally, failures } = await runCampaign({ seed, ...options, report: console.log });
  console.log(`${tally}\n\n${[...failures, `${failures.length} failures`].join("\n")}`);
  process.exitCode = failures.length > 0 ? 1 : 0;
} finally {
  await cleanUp();
}
