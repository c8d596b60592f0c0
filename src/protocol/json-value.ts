import type { ValueType } from "./schema.ts";
import { typedValue } from "./typed-value.ts";
import type { Value } from "./value.ts";

/**
 * Parsed JSON state as a value of the given type. Attributes that the type lacks are dropped, missing ones are null,
 * and missing blocks are empty. Throws `MalformedValueError` where a value cannot be of its type.
 */
export function valueFromJson(json: unknown, type: ValueType): Value {
  return typedValue(json, type);
}
