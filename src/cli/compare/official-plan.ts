import { withoutProvider } from "../terraform/attach.ts";
import type { Invocation } from "../terraform/invocation.ts";
import { type Plan, readOnlyPlan } from "../terraform/plan.ts";

/**
 * Even for a plan, the official provider registers resource providers, which is a write. Two variables turn that
 * off, and each is an error beside the other's argument in a provider block.
 */
const NO_REGISTRATION = { ARM_RESOURCE_PROVIDER_REGISTRATIONS: "none", ARM_SKIP_PROVIDER_REGISTRATION: undefined };
const SKIP_REGISTRATION = { ARM_RESOURCE_PROVIDER_REGISTRATIONS: undefined, ARM_SKIP_PROVIDER_REGISTRATION: "true" };

/** Runs `plan` with whichever of the two the configuration accepts. */
export async function withoutRegistration(
  invocation: Invocation,
  plan: (invocation: Invocation) => Promise<Plan>,
): Promise<Plan> {
  try {
    return await plan({ ...invocation, env: { ...invocation.env, ...NO_REGISTRATION } });
  } catch (error) {
    if (!String(error).includes("skip_provider_registration")) throw error;
    return plan({ ...invocation, env: { ...invocation.env, ...SKIP_REGISTRATION } });
  }
}

export function officialPlan(invocation: Invocation): Promise<Plan> {
  return withoutRegistration(withoutProvider(invocation), (unregistering) =>
    readOnlyPlan(unregistering, "The plan with the official provider failed"),
  );
}
