import type { Cloud } from "../core/cloud.ts";
import type { Resource } from "../core/family.ts";
import { roleAllows } from "../identity/role-assignments.ts";
import { grantKey } from "./access-policies.ts";
import { VAULT_TYPE } from "./names.ts";

/** The data action of each permission, where it is not the permission's name followed by `/action`. */
const DATA_ACTIONS: Record<string, string> = {
  "keys/get": "keys/read",
  "keys/list": "keys/read",
  "keys/delete": "keys/delete",
  "keys/wrapKey": "keys/wrap/action",
  "keys/unwrapKey": "keys/unwrap/action",
  "keys/getRotationPolicy": "keyrotationpolicies/read",
  "keys/setRotationPolicy": "keyrotationpolicies/write",
  "secrets/get": "secrets/getSecret/action",
  "secrets/set": "secrets/setSecret/action",
  "secrets/list": "secrets/readMetadata/action",
  "secrets/delete": "secrets/delete",
  "certificates/manageContacts": "certificatecontacts/write",
};

/** Whether a principal has a permission such as `keys/wrapKey`, by role or by access policy, as the vault is set. */
export function isPermitted(cloud: Cloud, vault: Resource, principalId: string, permission: string): boolean {
  if (vault.properties.enableRbacAuthorization) {
    return roleAllows(
      cloud,
      principalId,
      vault.id,
      `${VAULT_TYPE}/${DATA_ACTIONS[permission] ?? `${permission}/action`}`,
    );
  }
  // "all" stands for everything but purge.
  const names = permission.endsWith("/purge") ? [permission] : [permission, permission.replace(/\w+$/, "all")];
  const since = names.map((name) => vault.hidden?.granted?.[grantKey(principalId, name)]);
  return since.some((time) => time + cloud.settings.permissionMs <= Date.now());
}
