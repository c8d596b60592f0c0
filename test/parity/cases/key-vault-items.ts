import { OBJECT_ID, TENANT_ID } from "../../../src/sandbox/core/account.ts";
import type { ParityCase } from "../case.ts";

const VAULT = "/resourceGroups/rg/providers/Microsoft.KeyVault/vaults/kv-items";
const IN_VAULT = `key_vault_id = "/subscriptions/\${data.azurerm_client_config.me.subscription_id}${VAULT}"`;

const configuration = (rsa: string, secret: string, version: number) => `
  data "azurerm_client_config" "me" {}

  resource "azurerm_key_vault_key" "rsa" {
    name     = "rsa"
    key_type = "RSA"
    key_size = 2048
    ${IN_VAULT}
    ${rsa}
  }

  resource "azurerm_key_vault_key" "ec" {
    name     = "ec"
    key_type = "EC-HSM"
    curve    = "P-384"
    key_opts = ["sign", "verify"]
    ${IN_VAULT}
  }

  resource "azurerm_key_vault_secret" "plain" {
    name = "plain"
    ${IN_VAULT}
    ${secret}
  }

  resource "azurerm_key_vault_secret" "unseen" {
    name             = "unseen"
    value_wo         = "write-only ${version}"
    value_wo_version = ${version}
    ${IN_VAULT}
  }
`;

export const parityCase: ParityCase = {
  existing: {
    "/resourceGroups/rg": { location: "westeurope" },
    [VAULT]: {
      location: "westeurope",
      properties: {
        tenantId: TENANT_ID,
        sku: { family: "A", name: "premium" },
        accessPolicies: [
          {
            tenantId: TENANT_ID,
            objectId: OBJECT_ID,
            permissions: { keys: ["all", "purge"], secrets: ["all", "purge"] },
          },
        ],
      },
    },
  },
  steps: [
    configuration(
      `key_opts = ["wrapKey", "unwrapKey"]
       rotation_policy {
         automatic { time_after_creation = "P90D" }
       }`,
      'value = "first"',
      1,
    ),
    configuration(
      `key_opts        = ["decrypt", "encrypt", "wrapKey", "unwrapKey"]
       not_before_date = "2030-01-01T00:00:00Z"
       expiration_date = "2035-01-01T00:00:00Z"
       tags            = { team = "keys" }
       rotation_policy {
         expire_after         = "P1Y"
         notify_before_expiry = "P20D"
         automatic { time_before_expiry = "P30D" }
       }`,
      `value           = "second"
       content_type    = "text/plain"
       not_before_date = "2030-01-01T00:00:00Z"
       expiration_date = "2035-01-01T00:00:00Z"
       tags            = { team = "keys" }`,
      2,
    ),
  ],
  random: ["n", "x", "y", "public_key_pem", "public_key_openssh"].map(
    (name) => `* state azurerm_key_vault_key.* ${name}`,
  ),
};
