import { randomUUID } from "node:crypto";
import { TENANT_ID } from "../core/account.ts";
import type { Cloud } from "../core/cloud.ts";
import { badRequest } from "../core/errors.ts";
import { type Doc, keyOf, pick } from "../core/json.ts";

/** A machine's identity. A system-assigned one keeps its principal for as long as it stays on. */
export function machineIdentity(sent: Doc | undefined, before: Doc | undefined, cloud: Cloud): Doc | undefined {
  if (!sent) return before;
  if (!sent.type) throw badRequest("InvalidIdentityType", "identity needs a type.");
  const [system, user] = [/SystemAssigned/i.test(sent.type), /UserAssigned/i.test(sent.type)];
  if (!system && !user) return undefined;
  const ids = user ? Object.keys(sent.userAssignedIdentities ?? {}) : [];
  if (user && ids.length === 0)
    throw badRequest("MissingIdentityIds", "A UserAssigned identity needs at least one id.");
  const assigned = ids.map((id) => {
    const held = keyOf(before?.userAssignedIdentities, id);
    if (held) return [held, before?.userAssignedIdentities[held]];
    const identity = cloud.store.find(id);
    if (!identity) throw badRequest("FailedIdentityOperation", `There is no identity ${id}.`);
    return [id, pick(identity.properties, ["principalId", "clientId"])];
  });
  return {
    type: [system && "SystemAssigned", user && "UserAssigned"].filter(Boolean).join(", "),
    ...(system && { principalId: before?.principalId ?? randomUUID(), tenantId: before?.tenantId ?? TENANT_ID }),
    ...(user && { userAssignedIdentities: Object.fromEntries(assigned) }),
  };
}
