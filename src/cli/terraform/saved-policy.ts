import { resolve } from "node:path";
import { EMPTY_POLICY, type Policy } from "../../ownership/policy.ts";
import { CommandError } from "../errors.ts";
import { readPlanEntry } from "../sandbox/saved-plan.ts";
import type { Arguments } from "./invocation.ts";

/** How each planned change's `private` begins, inside the plan's own binary format. */
const STAMP = /"holdfast":\{"version":\d+,"policy":"(\w+)"/g;

/** The digest of the policy that a saved plan was made under. Undefined when it is encrypted, or no plan at all. */
export function policyOfPlan({ directory, operands: [operand = ""] }: Arguments, policy: Policy): string | undefined {
  const file = resolve(directory, operand);
  const plan = readPlanEntry(file, "tfplan");
  if (plan === undefined) return undefined;
  const digests = Array.from(plan.matchAll(STAMP), ([, digest]) => digest);
  if (digests.length === 0) return EMPTY_POLICY.digest;
  if (digests.includes(policy.digest)) return policy.digest;
  throw new CommandError(
    `the policy has changed since ${file} was planned, so applying it could write what the plan did not show. ` +
      `Plan again, or restore ${policy.file ?? ".holdfast.yaml"}.`,
  );
}
