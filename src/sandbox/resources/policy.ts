import { SUBSCRIPTION_ID } from "../core/account.ts";
import { type Actor, splitAssignment } from "../core/actor.ts";
import type { Cloud } from "../core/cloud.ts";
import type { Resource } from "../core/family.ts";
import { type Doc, mergePatch } from "../core/json.ts";
import { isWithin } from "../core/resource-id.ts";
import { checkedTags } from "../core/tags.ts";

const POLICIES = "tag-policies";

/** A `modify` policy rewrites each request, so its tags come back however often a client removes them. */
export function applyTagPolicies(resource: Resource, cloud: Cloud): void {
  for (const { scope, tags } of cloud.store.table(POLICIES).values()) {
    if (resource.location && isWithin(resource.id, scope)) resource.tags = mergePatch(resource.tags, tags);
  }
}

export const policyTags: Actor = {
  name: "policy-tags",
  description: "Stamp tags on resources, as Azure Policy does",
  arguments: [
    {
      name: "tags",
      kind: "list",
      placeholder: "NAME=VALUE",
      positional: true,
      required: true,
      description: "the tags",
    },
    {
      name: "scope",
      kind: "text",
      placeholder: "RESOURCE",
      description: "a resource, group or subscription (default: the first subscription)",
    },
    { name: "enforce", kind: "flag", description: "also stamp them on every later write in the scope" },
  ],
  run(args, cloud): string {
    const given: string = args.scope ?? `/subscriptions/${SUBSCRIPTION_ID}`;
    const scope = /^\/subscriptions\/[^/]+$/i.test(given) ? given : cloud.resolve(given);
    const tags = checkedTags(Object.fromEntries(args.tags.map(splitAssignment)));
    const resources = cloud.store.all({ within: scope }).filter((resource) => resource.location);
    const merged: Doc[] = resources.map((resource) => checkedTags(mergePatch(resource.tags, tags)));
    for (const [index, resource] of resources.entries()) cloud.touch(Object.assign(resource, { tags: merged[index] }));
    const policies = cloud.store.table(POLICIES);
    if (args.enforce) policies.set(scope, { scope, tags: mergePatch(policies.get(scope)?.tags, tags) });
    const count = `${resources.length} resource${resources.length === 1 ? "" : "s"}`;
    return `Azure Policy set ${args.tags.join(", ")} on ${count}${args.enforce ? ", and will on every later write" : ""}.`;
  },
};
