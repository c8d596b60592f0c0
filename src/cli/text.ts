import picocolors from "picocolors";

/** The library's own default also colours what a CI job pipes into a file. */
export const colors = picocolors.createColors(process.stdout.isTTY === true && process.stdout.hasColors());

/** Text from Azure or a configuration, unable to steer the terminal or to reorder what it shows. */
export function inert(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Breaks prose into indented lines that fit a terminal. */
export function wrap(text: string, indent = "", width = 100): string {
  const line = new RegExp(`\\S.{0,${width - indent.length - 1}}(?=\\s|$)|\\S+`, "g");
  return (text.match(line) ?? []).map((words) => indent + words).join("\n");
}
