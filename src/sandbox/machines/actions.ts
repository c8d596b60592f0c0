import { ok, type Reply } from "../core/call.ts";
import type { Context, Resource, ResourceType } from "../core/family.ts";
import { machineView } from "./instance-view.ts";
import { notAllowed, type Power, powerOf } from "./refusals.ts";
import { MACHINE_SIZES, shareCluster } from "./sizes.ts";

function powerAction(kind: string, power: Power): (machine: Resource, context: Context) => Reply {
  return (machine, context) => {
    const { cloud } = context;
    cloud.operations.finishAll(machine.id);
    if (!cloud.store.find(machine.id)) throw notAllowed(`Machine ${machine.name} is being deleted.`);
    if (kind === "deallocate" && machine.properties.storageProfile.osDisk.diffDiskSettings)
      throw notAllowed(`Machine ${machine.name} has an ephemeral OS disk, so it cannot be deallocated.`);
    if ((kind === "powerOff" || kind === "restart") && powerOf(machine) === "deallocated")
      throw notAllowed(`Machine ${machine.name} is deallocated, so it takes no ${kind}.`);
    machine.properties.provisioningState = "Updating";
    cloud.touch(machine);
    const style = { status: 202, poll: "both" } as const;
    return cloud.operations.start({ resourceId: machine.id, kind, style, data: { power } }, context);
  };
}

function availableSizes(machine: Resource): Reply {
  const { vmSize } = machine.properties.hardwareProfile;
  const offered = MACHINE_SIZES.filter(({ name }) => powerOf(machine) === "deallocated" || shareCluster(name, vmSize));
  return ok({
    value: offered.map(({ name, cpus, dataDisks }) => ({ name, numberOfCores: cpus, maxDataDiskCount: dataDisks })),
  });
}

export const machineActions: ResourceType["actions"] = {
  "POST start": powerAction("start", "running"),
  "POST restart": powerAction("restart", "running"),
  "POST powerOff": powerAction("powerOff", "stopped"),
  "POST deallocate": powerAction("deallocate", "deallocated"),
  "GET instanceView": (machine, { cloud }) => ok(machineView(machine, cloud)),
  "GET vmSizes": availableSizes,
};
