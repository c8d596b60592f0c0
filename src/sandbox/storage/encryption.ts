import type { Cloud } from "../core/cloud.ts";
import { badRequest, oneOf } from "../core/errors.ts";
import { type Doc, keyOf, sameText } from "../core/json.ts";
import { versionAt } from "../vault/items.ts";
import { findVault } from "../vault/names.ts";
import { isPermitted } from "../vault/permissions.ts";

const MICROSOFT_KEYS = "Microsoft.Storage";
const VAULT_KEYS = "Microsoft.Keyvault";
const NO_ACCESS = "KeyVaultAuthenticationFailure";

/** `identity` is the account's, as it will be after this write. */
export function checkedEncryption(sent: Doc, previous: Doc | undefined, identity: Doc | undefined, cloud: Cloud): Doc {
  const keySource = oneOf(sent.keySource ?? MICROSOFT_KEYS, [MICROSOFT_KEYS, VAULT_KEYS], "encryption.keySource");
  const { requireInfrastructureEncryption: twice } = previous ?? sent;
  if (Boolean(sent.requireInfrastructureEncryption ?? twice) !== Boolean(twice)) {
    throw badRequest("AccountPropertyCannotBeUpdated", "Infrastructure encryption is chosen when an account is made.");
  }
  return {
    requireInfrastructureEncryption: twice,
    services: previous?.services ?? servicesFor(sent.services),
    keySource,
    ...(keySource === VAULT_KEYS && checkedKey(sent, identity, cloud)),
  };
}

/** Queues and tables are listed only when they share the account's key. */
function servicesFor(sent: Doc = {}): Doc {
  const names = ["file", "blob", ...["queue", "table"].filter((name) => sameText(sent[name]?.keyType, "Account"))];
  const lastEnabledTime = new Date().toISOString();
  return Object.fromEntries(names.map((name) => [name, { keyType: "Account", enabled: true, lastEnabledTime }]));
}

function checkedKey(sent: Doc, identity: Doc | undefined, cloud: Cloud): Doc {
  const { keyvaulturi, keyname, keyversion } = sent.keyvaultproperties ?? {};
  if (!keyname || !URL.canParse(keyvaulturi)) {
    throw badRequest("InvalidValuesForRequestParameters", "keyvaultproperties needs keyvaulturi and keyname.");
  }
  const { userAssignedIdentity, federatedIdentityClientId } = sent.identity ?? {};
  const reader = userAssignedIdentity
    ? cloud.get(keyOf(identity?.userAssignedIdentities, userAssignedIdentity) ?? "")?.properties
    : identity;
  if (!reader?.principalId) throw badRequest(NO_ACCESS, "The account lacks the identity that is to read the key.");
  const { host } = new URL(keyvaulturi);
  // Managed HSMs and other tenants' vaults are not in the sandbox, so they are taken on trust.
  const currentVersionedKeyIdentifier =
    federatedIdentityClientId || host.includes(".managedhsm.")
      ? undefined
      : usableVersion(host, keyname, keyversion, reader.principalId, cloud);
  return {
    identity: userAssignedIdentity ? { userAssignedIdentity, federatedIdentityClientId } : undefined,
    keyvaultproperties: {
      currentVersionedKeyIdentifier,
      lastKeyRotationTimestamp: new Date().toISOString(),
      currentVersionedKeyExpirationTimestamp: new Date(0).toISOString(),
      keyvaulturi,
      keyname,
      keyversion,
    },
  };
}

function usableVersion(host: string, name: string, version: string, principalId: string, cloud: Cloud): string {
  const vault = findVault(cloud, host);
  if (!vault) throw badRequest("KeyVaultNotFound", `There is no key vault at ${host}.`);
  if (!vault.properties.enablePurgeProtection) {
    throw badRequest("KeyVaultPolicyError", `${vault.name} needs purge protection to hold an account's key.`);
  }
  if (!["get", "wrapKey", "unwrapKey"].every((verb) => isPermitted(cloud, vault, principalId, `keys/${verb}`))) {
    throw badRequest(NO_ACCESS, `The account's identity may not get, wrap and unwrap keys in ${vault.name}.`);
  }
  try {
    return versionAt({ cloud, vault, collection: "keys", name }, version).id;
  } catch {
    throw badRequest("KeyVaultEncryptionKeyNotFound", `${vault.name} has no key ${name} of that version.`);
  }
}
