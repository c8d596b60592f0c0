import { blocksOf, textOf } from "../../ownership/values.ts";
import type { PlanRule } from "./definition.ts";
import type { Rule } from "./field.ts";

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
