import type { ObjectValue } from "../../protocol/value.ts";
import { identityPatternOf, idPattern } from "../../resources/definition/ids.ts";
import type { ResourceType } from "./catalog.ts";

export function identityOf({ definition }: ResourceType, id: string): ObjectValue | undefined {
  const pattern = identityPatternOf(definition);
  const identity = pattern && idPattern(pattern).parse(id);
  return identity ? { ...identity } : undefined;
}
