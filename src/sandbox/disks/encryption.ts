import { randomUUID } from "node:crypto";
import { type Actor, resourceArgument } from "../core/actor.ts";
import type { Doc } from "../core/json.ts";
import { groupIdOf, nameOf } from "../core/resource-id.ts";
import { DISK_TYPE } from "./disk.ts";

/** What Azure Disk Encryption leaves on a disk: a GUID-named secret in the vault, perhaps wrapped by a key. */
export function encryptionStamp(vaultId: string, keyEncryptionKey?: { vaultId: string; keyUrl: string }): Doc {
  const version = randomUUID().replaceAll("-", "");
  const secretUrl = `https://${nameOf(vaultId)}.vault.azure.net/secrets/${randomUUID().toUpperCase()}/${version}`;
  const wrapped = keyEncryptionKey && {
    keyEncryptionKey: { sourceVault: { id: keyEncryptionKey.vaultId }, keyUrl: keyEncryptionKey.keyUrl },
  };
  return {
    enabled: true,
    encryptionSettings: [{ diskEncryptionKey: { sourceVault: { id: vaultId }, secretUrl }, ...wrapped }],
    encryptionSettingsVersion: "1.1",
  };
}

export const encryptDisk: Actor = {
  name: "encrypt-disk",
  description: "Stamp encryption settings on a managed disk, as Azure Disk Encryption does",
  arguments: [
    resourceArgument("disk", "the disk"),
    {
      name: "vault",
      kind: "text",
      placeholder: "VAULT",
      description: "the key vault: an id, or a name in the disk's group",
    },
    { name: "keyUrl", kind: "text", placeholder: "URL", description: "a key-encryption key in that vault" },
  ],
  run({ disk, vault = "disk-encryption", keyUrl }, cloud): string {
    const id = cloud.resolve(disk, DISK_TYPE);
    const vaultId = vault.startsWith("/") ? vault : `${groupIdOf(id)}/providers/Microsoft.KeyVault/vaults/${vault}`;
    const encryptionSettingsCollection = encryptionStamp(vaultId, keyUrl && { vaultId, keyUrl });
    cloud.request("PATCH", id, { properties: { encryptionSettingsCollection } });
    return `Azure Disk Encryption encrypted ${nameOf(id)}, with its key in ${nameOf(vaultId)}.`;
  },
};
