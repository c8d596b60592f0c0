import type { Cloud } from "../core/cloud.ts";
import { ArmError, badRequest, oneOf } from "../core/errors.ts";
import type { Write } from "../core/family.ts";
import { type Doc, mergePatch, omit, sameText } from "../core/json.ts";
import { groupIdOf, nameOf } from "../core/resource-id.ts";
import { notAllowed } from "./refusals.ts";
import { sizeOf } from "./sizes.ts";

const CACHING = ["None", "ReadOnly", "ReadWrite"];
const IMAGE_GB: Doc = { Linux: 30, Windows: 127 };

export function diskIdFor(machineId: string, name: string): string {
  return `${groupIdOf(machineId)}/providers/Microsoft.Compute/disks/${name}`;
}

/** Checks the disks that a write names, and fills in their defaults. New disks are made when the operation ends. */
export function storageProfile(properties: Doc, write: Write): Doc {
  const sent: Doc = properties.storageProfile ?? {};
  const before: Doc | undefined = write.previous?.properties.storageProfile;
  const osDisk = before ? changedOsDisk(sent.osDisk ?? {}, before.osDisk, write) : newOsDisk(properties, write);
  const dataDisks = dataDisksOf(sent.dataDisks ?? [], before?.dataDisks ?? [], osDisk, write);
  const size = sizeOf(properties);
  const staying = dataDisks.filter((entry) => !entry.toBeDetached);
  if (size && staying.length > size.dataDisks)
    throw notAllowed(`A machine of size ${size.name} takes at most ${size.dataDisks} data disks.`);
  if (size && !size.premium && [osDisk, ...staying].some((entry) => /^Premium/.test(skuOf(entry, write.cloud))))
    throw badRequest("InvalidParameter", `A machine of size ${size.name} cannot use Premium storage.`);
  const image = sent.imageReference && { ...before?.imageReference, ...sent.imageReference };
  const exactVersion = image?.exactVersion ?? (image?.version === "latest" ? "1.0.0" : image?.version);
  return {
    ...sent,
    imageReference: image ? { ...image, exactVersion } : before?.imageReference,
    diskControllerType: sent.diskControllerType ?? before?.diskControllerType,
    osDisk,
    dataDisks,
  };
}

function skuOf({ managedDisk }: Doc, cloud: Cloud): string {
  return cloud.store.find(managedDisk.id ?? "")?.sku.name ?? managedDisk.storageAccountType;
}

function newOsDisk({ storageProfile: { osDisk = {}, imageReference } = {}, osProfile }: Doc, write: Write): Doc {
  const createOption = oneOf(osDisk.createOption ?? "FromImage", ["FromImage", "Attach"], "osDisk.createOption");
  const common = { ...osDisk, createOption, deleteOption: osDisk.deleteOption ?? "Detach" };
  const caching = oneOf(osDisk.caching ?? "ReadWrite", CACHING, "osDisk.caching");
  if (createOption === "Attach") {
    if (osProfile || imageReference || !osDisk.osType)
      throw badRequest("InvalidParameter", "An attached OS disk needs osType, and takes no osProfile or image.");
    return { ...attached(common, write), caching };
  }
  if (!imageReference || !osProfile) throw badRequest("InvalidParameter", "FromImage needs an image and an osProfile.");
  const isWindows = osProfile.windowsConfiguration || /windows/i.test(imageReference.offer ?? "");
  const osType = oneOf(osDisk.osType ?? (isWindows ? "Windows" : "Linux"), ["Linux", "Windows"], "osDisk.osType");
  checkNameIsFree(osDisk.name, write);
  const managedDisk = { storageAccountType: "Standard_LRS", ...osDisk.managedDisk };
  return { diskSizeGB: IMAGE_GB[osType], ...common, caching, osType, managedDisk };
}

function changedOsDisk(sent: Doc, before: Doc, write: Write): Doc {
  const id = sent.managedDisk?.id;
  if (id && !sameText(id, before.managedDisk.id))
    return attached({ ...before, ...omit(sent, ["name", "diskSizeGB"]), managedDisk: { id } }, write);
  checkSameDisk(sent, before, write.cloud);
  return { ...mergePatch(before, sent), createOption: before.createOption, name: before.name };
}

function dataDisksOf(sent: Doc[], before: Doc[], osDisk: Doc, write: Write): Doc[] {
  const twinOf = (entry: Doc): Doc | undefined =>
    before.find(({ managedDisk, name }) =>
      entry.managedDisk?.id ? sameText(managedDisk.id, entry.managedDisk.id) : sameText(name, entry.name),
    );
  const entryFor = (entry: Doc, twin?: Doc): Doc => {
    const caching = oneOf(entry.caching ?? "None", CACHING, "dataDisk.caching");
    const settled = { deleteOption: "Detach", toBeDetached: false, ...entry, caching };
    if (twin) checkSameDisk(entry, twin, write.cloud);
    if (twin && twin.lun !== entry.lun) throw notAllowed(`Disk ${twin.name} must be detached to change its LUN.`);
    if (twin) return mergePatch(twin, settled);
    if (entry.managedDisk?.id) return attached(settled, write);
    if (!entry.diskSizeGB) throw badRequest("InvalidParameter", "A data disk needs managedDisk.id or diskSizeGB.");
    checkNameIsFree(entry.name, write);
    return { ...settled, managedDisk: { storageAccountType: skuOf(osDisk, write.cloud), ...entry.managedDisk } };
  };
  // A disk that the list lacks stays in it until the operation ends.
  const entries = [
    ...before.map((twin) => {
      const entry = sent.find((candidate) => twinOf(candidate) === twin);
      return entry ? entryFor(entry, twin) : { ...twin, toBeDetached: true };
    }),
    ...sent.filter((entry) => !twinOf(entry)).map((entry) => entryFor(entry)),
  ];
  const luns = entries.filter((entry) => !entry.toBeDetached).map(({ lun }) => lun);
  const bad = luns.findIndex((lun, index) => !Number.isInteger(lun) || luns.indexOf(lun) !== index);
  if (bad >= 0) throw badRequest("InvalidParameter", `dataDisk.lun ${luns[bad]} is not valid, or is in use already.`);
  return entries;
}

/** The entry for an existing disk. A SKU in the entry is applied to the disk when the operation ends. */
function attached(entry: Doc, { cloud, id }: Write): Doc {
  const diskId = entry.managedDisk?.id ?? "";
  const disk = cloud.store.find(diskId);
  if (!disk) throw new ArmError(404, "NotFound", `There is no disk ${nameOf(diskId)}.`);
  const others = (disk.managedByExtended ?? [disk.managedBy]).filter((user?: string) => user && !sameText(user, id));
  if (others.length >= (disk.properties.maxShares ?? 1))
    throw notAllowed(`Disk ${disk.name} is attached to ${others.join(", ")}.`);
  const storageAccountType = entry.managedDisk.storageAccountType || disk.sku.name;
  const managedDisk = { ...entry.managedDisk, storageAccountType };
  return { ...entry, name: disk.name, diskSizeGB: disk.properties.diskSizeGB, managedDisk };
}

/** The size and SKU of an attached disk change only at the disk's own URL. */
function checkSameDisk({ diskSizeGB, managedDisk }: Doc, before: Doc, cloud: Cloud): void {
  const size = cloud.store.find(before.managedDisk.id ?? "")?.properties.diskSizeGB ?? before.diskSizeGB;
  if (diskSizeGB && diskSizeGB !== size)
    throw badRequest("ResizeDiskError", `Disk ${before.name} cannot be resized through its machine.`);
  if (managedDisk?.storageAccountType && managedDisk.storageAccountType !== skuOf(before, cloud))
    throw notAllowed(`The SKU of disk ${before.name} cannot change through its machine.`);
}

function checkNameIsFree(name: string | undefined, { cloud, id }: Write): void {
  if (name && cloud.store.find(diskIdFor(id, name)))
    throw new ArmError(409, "ConflictingUserInput", `Disk ${name} exists already, so it can only be attached.`);
}
