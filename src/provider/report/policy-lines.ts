import { textOf } from "../../ownership/values.ts";
import type { ObjectValue } from "../../protocol/value.ts";

/** The resource that a message is about. */
export interface Subject {
  type: string;
  values: ObjectValue;
}

/** Policies match by glob, and this name must match itself alone. */
function literal(name: string): string {
  return JSON.stringify(name.replace(/[\\*]|^!/g, "\\$&"));
}

/** A rule for `.holdfast.yaml`, indented so that Terraform prints it as it is. */
export function policyLines(
  { type, values }: Subject,
  field: string,
  entries: readonly string[],
  setting: string,
): string {
  const name = textOf(values.name);
  const labels = entries.filter(Boolean);
  return [
    "fields:",
    `  - type: ${type}`,
    ...(name ? [`    name: ${literal(name)}`] : []),
    `    field: ${field}`,
    ...(labels.length > 0 ? [`    entries: [${labels.map(literal).join(", ")}]`] : []),
    `    ${setting}`,
  ]
    .map((line) => `  ${line}`)
    .join("\n");
}
