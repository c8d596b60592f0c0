import { colors, count, inert } from "../text.ts";
import type { Comparison } from "./comparison.ts";
import type { Intent } from "./intent.ts";

/** Red where something is lost. Each edit of an update has an indented line. */
export function describeIntent({ action, edits, forcedBy }: Intent, indent: string): string {
  if (action === "none") return colors.green("no change");
  if (action === "replace") {
    return colors.red("destroy and create again") + (forcedBy.length > 0 ? `, because of ${forcedBy.join(", ")}` : "");
  }
  if (action === "delete") return colors.red("destroy");
  const steps = edits.map(({ kind, path }) => (kind === "remove" ? colors.red : String)(`${kind} ${inert(path)}`));
  return [colors.yellow(action), ...steps].join(`\n${indent}`);
}

export function renderComparison({ resources, types, differences }: Comparison): string {
  const width = Math.max(0, ...types.map(({ type }) => type.length));
  const table = (heading: string, native: boolean): string[] => {
    const rows = types.filter((entry) => entry.native === native);
    if (rows.length === 0) return [];
    return [colors.bold(heading), ...rows.map((row) => `  ${row.type.padEnd(width)}  ${row.resources}`), ""];
  };
  return [
    ...table("Handled by Holdfast", true),
    ...table("Forwarded to the official provider", false),
    ...differences.flatMap(({ address, official, holdfast }) => [
      colors.bold(inert(address)),
      `  official  ${describeIntent(official, " ".repeat(14))}`,
      `  holdfast  ${describeIntent(holdfast, " ".repeat(14))}`,
      "",
    ]),
    differences.length > 0
      ? `The plans differ on ${differences.length} of ${count(resources, "resource")}.`
      : `The plans agree on ${count(resources, "resource")}.`,
  ].join("\n");
}
