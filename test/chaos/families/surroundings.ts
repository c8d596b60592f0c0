import { OBJECT_ID, TENANT_ID } from "../../../src/sandbox/core/account.ts";
import { idOf } from "../model.ts";

const ID = idOf("Network/virtualNetworks", "shared");

export const SUBNET = { gateway: `${ID}/subnets/gateway`, machines: `${ID}/subnets/machines` };

/** A network that belongs to no state. */
export const VIRTUAL_NETWORK = {
  [ID]: { properties: { addressSpace: { addressPrefixes: ["10.0.0.0/16"] } } },
  [SUBNET.gateway]: { properties: { addressPrefix: "10.0.0.0/24" } },
  [SUBNET.machines]: { properties: { addressPrefix: "10.0.1.0/24" } },
};

const twoOf = (type: string) => ({ [idOf(type, "first")]: {}, [idOf(type, "second")]: {} });

export const SECURITY_GROUPS = twoOf("Network/networkSecurityGroups");
export const ROUTE_TABLES = twoOf("Network/routeTables");

export const VAULT_ID = idOf("KeyVault/vaults", "shared");
export const VAULT_URL = "https://shared.vault.azure.net";

/** A vault in which the signed-in principal and `others` may do everything. */
export function vaultWith(settings: object, ...others: string[]) {
  const permissions = { keys: ["all", "purge"], secrets: ["all", "purge"] };
  const accessPolicies = [OBJECT_ID, ...others].map((objectId) => ({ tenantId: TENANT_ID, objectId, permissions }));
  const sku = { family: "A", name: "standard" };
  return { [VAULT_ID]: { properties: { tenantId: TENANT_ID, sku, accessPolicies, ...settings } } };
}
