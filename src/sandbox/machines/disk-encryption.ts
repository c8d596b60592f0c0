import type { Cloud } from "../core/cloud.ts";
import type { Resource } from "../core/family.ts";
import { type Doc, sameText } from "../core/json.ts";
import { encryptionStamp } from "../disks/encryption.ts";
import { diskEntries, diskOf } from "./attachments.ts";

/** Azure Disk Encryption stamps the disks themselves, and leaves the machine's document alone. Returns its error. */
export function encryptDisks(osType: string, settings: Doc, machine: Resource, cloud: Cloud): string | undefined {
  const { EncryptionOperation = "", VolumeType = "All", KeyVaultResourceId: vaultId = "" } = settings;
  if (machine.properties.storageProfile.osDisk.osType !== osType) return `This extension runs only on ${osType}.`;
  const enables = /^EnableEncryption/i.test(EncryptionOperation);
  if (!enables && !sameText(EncryptionOperation, "DisableEncryption")) return "EncryptionOperation is not valid.";
  if (!/^(All|OS|Data)$/i.test(VolumeType)) return "VolumeType must be All, OS or Data.";
  if (enables && !cloud.store.find(vaultId)?.properties.enabledForDiskEncryption)
    return `The vault "${vaultId}" does not exist, or is not enabled for disk encryption.`;

  const keyUrl = settings.KeyEncryptionKeyURL;
  const wrapping = keyUrl ? { vaultId: settings.KekVaultResourceId ?? vaultId, keyUrl } : undefined;
  const entries = diskEntries(machine).filter((entry) => !sameText(VolumeType, entry.osType ? "Data" : "OS"));
  for (const disk of entries.flatMap((entry) => diskOf(entry, cloud) ?? [])) {
    const before = disk.properties.encryptionSettingsCollection;
    disk.properties.encryptionSettingsCollection = enables
      ? encryptionStamp(vaultId, wrapping)
      : before && { enabled: false, encryptionSettingsVersion: before.encryptionSettingsVersion };
    cloud.store.save(disk);
  }
  return undefined;
}
