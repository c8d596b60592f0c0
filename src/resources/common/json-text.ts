import type { Json } from "../../azure/azure.ts";
import { isJsonObject } from "../../azure/documents/json.ts";
import type { Options } from "../definition/field.ts";

export function parsed(json: string): Json | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export function sortedJson(json: Json): string {
  return JSON.stringify(json, (_, value: Json) =>
    isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

/** For a string that holds JSON, in which layout and the order of keys mean nothing. */
export const JSON_TEXT: Options = {
  // The parser's own message quotes the text, which can be a secret.
  check: (value) =>
    value !== "" && parsed(String(value)) === undefined ? "must be JSON, as from jsonencode()" : undefined,
  // Azure may return `{}` for no settings.
  canonical: (json) => sortedJson(json === "" ? {} : (parsed(json) ?? json)),
};
