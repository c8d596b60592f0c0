import { saveItem } from "../../../src/sandbox/vault/items.ts";
import { blocks } from "../hcl.ts";
import { type Family, type Intrusion, tagged } from "../model.ts";
import { VAULT_ID, VAULT_URL, vaultWith } from "./surroundings.ts";

function foreignTag(id: string): Intrusion {
  return (n) => ({
    thing: { id, at: `tags.their-${n % 8}x`, holds: "theirs" },
    marker: `their-${n % 8}x`,
    guarded: false,
    write(cloud) {
      const item = cloud.store.table("vault-items").get(id);
      const newest = item?.versions.at(-1);
      newest.tags = { ...newest.tags, [`their-${n % 8}x`]: "theirs" };
      saveItem(cloud, item as never);
    },
  });
}

export const vaultItems: Family = {
  surroundings: vaultWith({}),
  // What is not purged is recovered when its name comes back.
  features: (dice) => `key_vault {
    purge_soft_deleted_keys_on_destroy    = ${dice.fixed("purge keys", [true, false])}
    purge_soft_deleted_secrets_on_destroy = ${dice.fixed("purge secrets", [true, false])}
  }`,
  resources(dice) {
    const secrets = ["first", "second"].map((label) => {
      const name = dice.name(label);
      const [value, contentType] = [
        `value-${dice.count(`${label} value`)}`,
        dice.pick(`${label} type`, ["text", "json"]),
      ];
      const secret = {
        address: `azurerm_key_vault_secret.${label}`,
        args: { name, key_vault_id: VAULT_ID, value, content_type: contentType },
        thing: { id: `${VAULT_URL}/secrets/${name}`, holds: { value, contentType } },
      };
      return dice.has(label) && tagged(dice, secret, foreignTag);
    });
    const name = dice.name("key");
    const uses = dice.pick("uses", [["sign"], ["sign", "verify"]]);
    const expiry = dice.pick("expiry", ["P90D", "P180D"]);
    const key = {
      address: "azurerm_key_vault_key.main",
      args: {
        name,
        key_vault_id: VAULT_ID,
        key_type: "EC",
        curve: "P-256",
        key_opts: uses,
        rotation_policy: blocks({ expire_after: expiry, notify_before_expiry: "P30D" }),
      },
      thing: {
        id: `${VAULT_URL}/keys/${name}`,
        holds: { key: { key_ops: uses }, rotationPolicy: { attributes: { expiryTime: expiry } } },
      },
    };
    return [...secrets, dice.has("key") && tagged(dice, key, foreignTag)];
  },
};
