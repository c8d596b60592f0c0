import { setTimeout } from "node:timers/promises";

/** Every wait of the client goes through here, so that tests can skip them. */
export interface Clock {
  now(): number;
  /** Throws the signal's reason when it ends the wait. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  async sleep(ms: number, signal: AbortSignal): Promise<void> {
    try {
      await setTimeout(Math.min(Math.ceil(ms), LONGEST_TIMER_MS), undefined, { signal });
    } finally {
      signal.throwIfAborted();
    }
  },
};
