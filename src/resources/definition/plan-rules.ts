import { sameText } from "../../azure/documents/json.ts";
import { blocksOf, equivalent, objectOf, textOf } from "../../ownership/values.ts";
import type { PlanRule } from "./definition.ts";
import type { Fields, Rule } from "./field.ts";

/** Applies a rule to the planned values, which have their defaults. */
export function onPlanned(rule: Rule): PlanRule {
  return ({ planned }) => rule(planned);
}

/** Applies a rule to each configured block of a field. A problem points at the field, and names the block. */
export function inEachBlock(field: string, rule: Rule): PlanRule {
  return ({ config }) =>
    blocksOf(config[field]).flatMap((block) =>
      [rule(block) || []].flat().map(({ message }) => ({
        message: `In ${field} ${JSON.stringify(textOf(block.name))}: ${message}`,
        path: [field],
      })),
    );
}

/** Azure holds one tag for names that differ only in case, so a plan that asks for both would never settle. */
export function distinctMapKeys(fields: Fields): PlanRule {
  return ({ prior, planned }) =>
    Object.entries(fields).flatMap(([name, field]) => {
      if (field.kind !== "map" || !field.owner || equivalent(field, prior?.[name], planned[name])) return [];
      const keys = Object.keys(objectOf(planned[name]));
      return keys.flatMap((key) => {
        const first = keys.find((other) => sameText(other, key));
        const pair = `${JSON.stringify(first)} and ${JSON.stringify(key)}`;
        const message = `${name} has ${pair}, which are one name to Azure. Keep one of them.`;
        return first === key ? [] : [{ message, path: [name] }];
      });
    });
}
