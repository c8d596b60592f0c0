import { OBJECT_ID, SUBSCRIPTION_ID, TENANT_ID } from "../../src/sandbox/core/account.ts";
import { itemsIn } from "../../src/sandbox/vault/items.ts";
import { findVault } from "../../src/sandbox/vault/names.ts";
import { GROUP, IN_GROUP } from "./hcl.ts";
import type { Project } from "./project.ts";

export const VAULT = "azurerm_key_vault.main";
export const VAULT_ID = `/subscriptions/${SUBSCRIPTION_ID}/resourceGroups/rg/providers/Microsoft.KeyVault/vaults/kv-main`;

export const principal = (digit: number) => `${String(digit).repeat(8)}-0000-4000-8000-000000000000`;

export const vault = (body = "") => `${GROUP}
  resource "azurerm_key_vault" "main" {
    name      = "kv-main"
    sku_name  = "premium"
    tenant_id = "${TENANT_ID}"
    ${IN_GROUP}
    ${body}
  }
`;

export const firewall = (...rules: string[]) => `
  network_acls {
    default_action = "Deny"
    bypass         = "AzureServices"
    ip_rules       = ${JSON.stringify(rules)}
  }
`;

const grant = (objectId: string, keys: string[], secrets: string[] = []) => `
  tenant_id          = "${TENANT_ID}"
  object_id          = "${objectId}"
  key_permissions    = ${JSON.stringify(keys)}
  secret_permissions = ${JSON.stringify(secrets)}
`;

export const inlinePolicy = (objectId: string, keys = ["Get"]) => `access_policy {${grant(objectId, keys)}}\n`;

export const standalonePolicy = (name: string, objectId: string, keys = ["Get"]) => `
  resource "azurerm_key_vault_access_policy" "${name}" {
    key_vault_id = ${VAULT}.id
    ${grant(objectId, keys)}
  }
`;

const LIFE = ["Get", "Delete", "Recover", "Purge"];

/** Lets the sandbox's own principal manage keys and secrets. */
export const OWN_POLICY = `access_policy {${grant(
  OBJECT_ID,
  [...LIFE, "Create", "Update", "GetRotationPolicy", "SetRotationPolicy"],
  [...LIFE, "Set"],
)}}\n`;

export const item = (kind: "key" | "secret", name: string, body: string) => `
  resource "azurerm_key_vault_${kind}" "${name}" {
    name         = "${name}"
    key_vault_id = ${VAULT}.id
    ${body}
  }
`;

export const EC_KEY = 'key_type = "EC"\nkey_opts = ["sign"]\n';

export const inAzure = ({ sandbox }: Project) => sandbox.get(VAULT_ID)?.properties;

/** The stored versions of a key or secret, oldest first, whether it is live or deleted. */
export function versionsOf({ sandbox: { cloud } }: Project, name: string) {
  return itemsIn(cloud, findVault(cloud, "kv-main")).find(({ url }) => url.endsWith(`/${name}`))?.versions ?? [];
}

export const callsInside = ({ sandbox }: Project) => sandbox.requests.filter(({ host }) => host.includes(".vault."));
