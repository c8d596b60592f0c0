import { loadPolicy } from "../../policy/load.ts";
import type { Run } from "../../provider/native.ts";
import { createNativeProvider, ownSchemas } from "../../provider/native-provider.ts";
import { findInstallation } from "../../provider/official/installation.ts";
import { CommandError } from "../errors.ts";
import { withProvider } from "../terraform/attach.ts";
import { type Invocation, readArguments } from "../terraform/invocation.ts";
import { readOnlyPlan } from "../terraform/plan.ts";
import { type Comparison, comparePlans } from "./comparison.ts";
import { officialPlan } from "./official-plan.ts";

/** Plans with both providers side by side. Neither takes a lock or writes anything. */
export async function compare(invocation: Invocation): Promise<Comparison> {
  const { directory } = readArguments(invocation);
  const policy = await loadPolicy(directory);
  const run: Run = {
    directory,
    env: invocation.env,
    destroying: false,
    pullState: async () => undefined,
    policy: () => policy,
  };
  const { binary } = await findInstallation(run, invocation.cli);
  if (!binary) {
    throw new CommandError(
      `The official azurerm provider is not installed in ${directory}, so there is nothing to compare with. ` +
        `Run \`holdfast ${invocation.cli} init\` there first.`,
    );
  }
  const plans = [
    officialPlan(invocation),
    withProvider({ ...invocation, mode: { readOnly: true } }, (attached) =>
      readOnlyPlan(attached, "The plan with Holdfast failed"),
    ),
  ] as const;
  // One failure must not end this process while the other CLI still runs.
  await Promise.allSettled(plans);
  const [official, holdfast] = [await plans[0], await plans[1]];
  return comparePlans(official.changes, holdfast.changes, nativeTypes(run, Number.parseInt(binary.version, 10)));
}

/** Asks the provider itself, since the major version and the policy can both hand a type back. */
function nativeTypes(run: Run, major: number): (type: string) => boolean {
  if (major !== 4 && major !== 5) return () => false;
  const { resources, dataSources } = ownSchemas(major);
  const served = { resource: (type: string) => resources[type], dataSource: (type: string) => dataSources[type] };
  const provider = createNativeProvider({ run, major, served });
  return (type) => provider.hasResource(type);
}
