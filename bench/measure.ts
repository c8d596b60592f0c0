import { readdirSync, readFileSync } from "node:fs";
import type { Sandbox } from "../src/sandbox/sandbox.ts";
import { type Started, succeeded } from "../test/support/command.ts";

const SAMPLE_MS = 100;

export interface Measurement {
  seconds: number;
  requests: number;
  throttled: number;
  megabytes: number;
}

/** Proportional set size, so that pages which processes share count once. It needs Linux. */
function treeKilobytes(pid: string): number {
  try {
    const own = Number(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").match(/^Pss:\s+(\d+)/m)?.[1] ?? 0);
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
    );
    return children.reduce((sum, child) => sum + treeKilobytes(child), own);
  } catch {
    // The process ended while it was being read.
    return 0;
  }
}

export async function measure(sandbox: Sandbox, start: () => Started): Promise<Measurement> {
  const counts = { requests: 0, throttled: 0 };
  const stopCounting = sandbox.intercept(async ({ host }, next) => {
    const outcome = await next();
    if (host.startsWith("management.")) counts.requests++;
    if (outcome !== "drop" && outcome.status === 429) counts.throttled++;
  });
  const began = performance.now();
  const { child, result } = start();
  let peak = 0;
  const sampler = setInterval(() => {
    peak = Math.max(peak, treeKilobytes(String(child.pid)));
  }, SAMPLE_MS);
  try {
    succeeded(await result);
    return { seconds: (performance.now() - began) / 1000, megabytes: peak / 1024, ...counts };
  } finally {
    clearInterval(sampler);
    stopCounting();
    sandbox.requests.length = 0;
  }
}

export function medianOf(measurements: Measurement[]): Measurement {
  const median = (key: keyof Measurement) => {
    const sorted = measurements.map((one) => one[key]).sort((left, right) => left - right);
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  };
  const throttled = Math.max(...measurements.map((one) => one.throttled));
  return { seconds: median("seconds"), requests: median("requests"), megabytes: median("megabytes"), throttled };
}
