import { TENANT_ID } from "../core/account.ts";
import { type Actor, resourceArgument } from "../core/actor.ts";
import { type Doc, sameText } from "../core/json.ts";
import { nameOf, parsePath } from "../core/resource-id.ts";
import { ACCOUNT_TYPE } from "./offer.ts";

export const defenderForStorage: Actor = {
  name: "defender",
  description: "Let the malware scanner through a storage account's firewall, as Defender for Storage does",
  arguments: [resourceArgument("account", "the storage account")],
  run({ account }, cloud): string {
    const id = cloud.resolve(account, ACCOUNT_TYPE);
    const resourceId = `/subscriptions/${parsePath(id).subscription}/providers/Microsoft.Security/datascanners/StorageDataScanner`;
    const { networkAcls } = cloud.request("GET", id).properties;
    const others = (networkAcls.resourceAccessRules ?? []).filter(
      (rule: Doc) => !sameText(rule.resourceId, resourceId),
    );
    networkAcls.resourceAccessRules = [...others, { tenantId: TENANT_ID, resourceId }];
    cloud.request("PATCH", id, { properties: { networkAcls } });
    return `Defender for Storage added its scanner to the firewall of ${nameOf(id)}.`;
  },
};
