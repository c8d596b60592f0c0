import { resolve } from "node:path";
import { EMPTY_POLICY, type Policy } from "../../ownership/policy.ts";
import { TAGS_IN_PLACE } from "../../policy/tags.ts";
import { findInstallation } from "../../provider/official/installation.ts";
import { nativeMajor, standAsideNotice } from "../../provider/routing/notices.ts";
import { RESOURCES } from "../../resources/families.ts";
import { CommandError } from "../errors.ts";
import type { Arguments, Invocation } from "./invocation.ts";
import { savedChanges } from "./saved-changes.ts";

/** How our part of a planned change's `private` begins. */
const STAMP = /"holdfast":\{"version":\d+,"policy":"(\w+)"/;

/**
 * Refuses a saved plan that was made under another policy, before a replacement can destroy what it then fails to
 * create. Gives the policy's digest, or undefined for a plan that is encrypted, or no plan at all.
 */
export async function policyOfPlan(
  { cli, env }: Invocation,
  { directory, operands: [operand = ""] }: Arguments,
  policy: Policy,
): Promise<string | undefined> {
  const file = resolve(directory, operand);
  const changes = savedChanges(file)?.map((change) => ({ ...change, digest: STAMP.exec(change.privateState)?.[1] }));
  if (!changes) return undefined;
  if (changes.some(({ digest = policy.digest }) => digest !== policy.digest)) {
    throw new CommandError(
      `the policy has changed since ${file} was planned, so applying it could write what the plan did not show. ` +
        `Plan again, or restore ${policy.file ?? ".holdfast.yaml"}.`,
    );
  }
  // The official provider leaves our stamp on what it does not change, so each write must have its own.
  const isOfficial = changes.some(
    ({ type, writes, digest }) => writes && !digest && (RESOURCES.has(type) || TAGS_IN_PLACE.has(type)),
  );
  if (!isOfficial || policy.digest === EMPTY_POLICY.digest) return policy.digest;
  const { version = "4" } = await findInstallation({ directory, env }, cli);
  if (standAsideNotice(version, nativeMajor(version), env)) return policy.digest;
  throw new CommandError(
    `${file} was planned without Holdfast, and so without ${policy.file}. Applying it could write what the plan did not show. ` +
      `Plan again with "holdfast ${cli} plan", or apply it with plain ${cli}.`,
  );
}
