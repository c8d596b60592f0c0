import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { STORY_ROUNDS, Story } from "./story.ts";
import { Tally } from "./tally.ts";

export interface Campaign {
  seed: number;
  rounds: number;
  workers: number;
  families: string[];
  /** Hears of each story when it ends. */
  report?(line: string): void;
}

/** Plays stories with consecutive seeds, the families taking turns. A story ends at its first failure. */
export async function runCampaign({ seed, rounds, workers, families, report }: Campaign) {
  const tally = new Tally();
  const failures: string[] = [];
  let started = 0;

  async function work(): Promise<void> {
    while (started * STORY_ROUNDS < rounds) {
      const index = started++;
      const family = families[index % families.length];
      const failure = await play(family, seed + index, Math.min(STORY_ROUNDS, rounds - index * STORY_ROUNDS), tally);
      if (failure) failures.push(failure);
      report?.(failure ?? `ok    seed ${seed + index}, ${family}`);
    }
  }

  await Promise.all(Array.from({ length: workers }, work));
  return { tally, failures };
}

async function play(family: string, seed: number, rounds: number, tally: Tally): Promise<string | undefined> {
  const story = await Story.start(family, seed);
  try {
    for (let round = 0; round < rounds; round++) {
      const violations = await story.round(round).catch((error) => [{ invariant: "harness", detail: error.stack }]);
      if (violations.length === 0) continue;
      const log = join(mkdtempSync(join(tmpdir(), "holdfast-chaos-")), `${family}-${seed}.log`);
      writeFileSync(log, story.log.join("\n"));
      return [
        `FAIL  seed ${seed}, ${family}, round ${round + 1}`,
        ...violations.map(({ invariant, detail }) => `${invariant}: ${detail}`),
        `log: ${log}`,
        `replay: npm run chaos -- --seed ${seed} --families ${family} --rounds ${round + 1}`,
      ].join("\n      ");
    }
    return undefined;
  } finally {
    tally.add(story.tally);
    await story.project.sandbox.close();
  }
}
