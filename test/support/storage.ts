import { expect } from "vitest";
import { OBJECT_ID, SUBSCRIPTION_ID, TENANT_ID } from "../../src/sandbox/core/account.ts";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import { createKey } from "../../src/sandbox/vault/keys.ts";
import { IN_GROUP } from "./hcl.ts";

const SHARED = `/subscriptions/${SUBSCRIPTION_ID}/resourceGroups/shared`;
const location = "westeurope";

export const VAULT_ID = `${SHARED}/providers/Microsoft.KeyVault/vaults/keys`;
export const VAULT_URL = "https://keys.vault.azure.net";
export const identityId = (name: string) =>
  `${SHARED}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/${name}`;
export const subnetId = (name: string) => `${SHARED}/providers/Microsoft.Network/virtualNetworks/net/subnets/${name}`;
export const accountId = (name: string) =>
  `/subscriptions/${SUBSCRIPTION_ID}/resourceGroups/rg/providers/Microsoft.Storage/storageAccounts/${name}`;

/** An account in the group of `GROUP`, whose address and Azure name are both `name`. */
export const account = (name: string, body = "", tier = "Standard", replication = "LRS") => `
  resource "azurerm_storage_account" "${name}" {
    ${IN_GROUP}
    name                     = "${name}"
    account_tier             = "${tier}"
    account_replication_type = "${replication}"
    ${body}
  }`;

/** Makes the subnets, identities and keys `one` and `two`, and a vault that lets those identities use the keys. */
export async function addSurroundings(sandbox: Sandbox) {
  const names = ["one", "two"];
  await sandbox.request("PUT", SHARED, { location });
  const subnets = names.map((name, index) => ({
    name,
    properties: { addressPrefix: `10.0.${index}.0/24`, serviceEndpoints: [{ service: "Microsoft.Storage" }] },
  }));
  await sandbox.request("PUT", subnetId("").replace("/subnets/", ""), {
    location,
    properties: { addressSpace: { addressPrefixes: ["10.0.0.0/16"] }, subnets },
  });
  const identities = await Promise.all(names.map((name) => sandbox.request("PUT", identityId(name), { location })));
  const accessPolicies = [OBJECT_ID, ...identities.map(({ properties }) => properties.principalId)].map((objectId) => ({
    tenantId: TENANT_ID,
    objectId,
    permissions: { keys: ["all"] },
  }));
  await sandbox.request("PUT", VAULT_ID, {
    location,
    properties: {
      tenantId: TENANT_ID,
      sku: { family: "A", name: "standard" },
      enablePurgeProtection: true,
      accessPolicies,
    },
  });
  const { cloud } = sandbox;
  const vault = cloud.store.find(VAULT_ID) ?? expect.unreachable();
  for (const name of names) createKey({ cloud, vault, collection: "keys", name }, { kty: "RSA" });
}
