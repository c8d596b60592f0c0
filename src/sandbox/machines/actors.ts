import { type Actor, resourceArgument, splitAssignment } from "../core/actor.ts";
import { SandboxError } from "../core/errors.ts";
import type { Resource } from "../core/family.ts";
import { mergePatch } from "../core/json.ts";
import { diskOf } from "./attachments.ts";
import { MACHINE_TYPE } from "./instance-view.ts";
import { powerOf } from "./refusals.ts";

export const restoreMachine: Actor = {
  name: "restore-machine",
  description: "Swap a machine's OS disk for a restored copy, as Azure Backup does",
  arguments: [
    resourceArgument("machine", "the virtual machine"),
    { name: "forgetImage", kind: "flag", description: "also stop returning the image that it was made from" },
  ],
  run({ machine: reference, forgetImage }, cloud): string {
    const id = cloud.resolve(reference, MACHINE_TYPE);
    const stored = (): Resource => cloud.store.find(id) as Resource;
    cloud.operations.finishAll(id);
    const old = diskOf(stored().properties.storageProfile.osDisk, cloud);
    if (!old) throw new SandboxError(`${stored().name} has an ephemeral OS disk, of which there are no backups.`);
    let copyId = `${old.id}-restored`;
    while (cloud.store.find(copyId)) copyId += "-again";
    const creationData = { createOption: "Restore", sourceResourceId: old.id };
    const copy = cloud.request("PUT", copyId, { ...old, properties: { ...old.properties, creationData } });

    const wasRunning = powerOf(stored()) === "running";
    cloud.request("POST", `${id}/deallocate`);
    cloud.request("PATCH", id, { properties: { storageProfile: { osDisk: { managedDisk: { id: copy.id } } } } });
    if (forgetImage) {
      delete stored().properties.storageProfile.imageReference;
      cloud.touch(stored());
    }
    if (wasRunning) cloud.request("POST", `${id}/start`);
    return `Azure Backup restored ${stored().name}: its OS disk is now ${copy.name}, and ${old.name} is detached.`;
  },
};

export const policyMachine: Actor = {
  name: "policy-machine",
  description: "Give a machine a system-assigned identity, an extension and tags, as guest configuration policies do",
  arguments: [
    resourceArgument("machine", "the virtual machine"),
    { name: "tag", kind: "list", placeholder: "NAME=VALUE", description: "a tag to set" },
  ],
  run({ machine: reference, tag }, cloud): string {
    const id = cloud.resolve(reference, MACHINE_TYPE);
    const { name, location, identity, tags, properties } = cloud.store.find(id) as Resource;
    const { osType } = properties.storageProfile.osDisk;
    const added = Object.fromEntries(tag.map(splitAssignment));
    cloud.request("PUT", `${id}/extensions/AzurePolicyfor${osType}`, {
      location,
      properties: {
        publisher: "Microsoft.GuestConfiguration",
        type: `Configurationfor${osType}`,
        typeHandlerVersion: "1.0",
        autoUpgradeMinorVersion: true,
      },
    });
    const type = identity?.userAssignedIdentities ? "SystemAssigned, UserAssigned" : "SystemAssigned";
    cloud.request("PATCH", id, { identity: { type }, tags: mergePatch(tags, added) });
    const tagged = tag.length > 0 ? `, and set ${tag.join(", ")}` : "";
    return `Azure Policy gave ${name} a system-assigned identity and the extension AzurePolicyfor${osType}${tagged}.`;
  },
};
