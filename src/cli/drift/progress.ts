import { notify } from "../errors.ts";
import type { Event } from "../terraform/plan.ts";
import { count } from "../text.ts";

/** A log gets a line at each of these, where a terminal has one line that counts. */
const LOGGED_EVERY = 100;

export interface Progress {
  onEvent(event: Event): void;
  end(): void;
}

export function showProgress(): Progress {
  const stream = process.stderr;
  let read = 0;
  const erase = (): void => void (stream.isTTY && stream.write("\r\x1b[K"));
  const show = (): void => {
    const message = `reading Azure${read > 0 ? `: ${count(read, "resource")}` : ""}...`;
    erase();
    if (stream.isTTY) stream.write(`holdfast: ${message}`);
    else if (read % LOGGED_EVERY === 0) notify(message);
  };
  show();
  return {
    onEvent({ type }) {
      if (type !== "refresh_complete") return;
      read++;
      show();
    },
    end: erase,
  };
}
