import type { Reply } from "../core/call.ts";
import type { Route } from "../core/family.ts";
import type { Doc } from "../core/json.ts";
import { page } from "../core/paging.ts";
import { MACHINE_SIZES } from "../machines/sizes.ts";
import { DISK_SKUS, skuTier } from "./performance.ts";

export const skuRoute: Route = {
  method: "GET",
  path: "/subscriptions/{subscription}/providers/Microsoft.Compute/skus",
  handle(context): Reply {
    const location = /location eq '([^']+)'/i.exec(context.call.query.get("$filter") ?? "")?.[1] ?? "westeurope";
    const offered = { locations: [location], locationInfo: [{ location, zones: ["1", "2", "3"] }], restrictions: [] };
    const disks = DISK_SKUS.map((name): Doc => ({ resourceType: "disks", name, tier: skuTier(name), ...offered }));
    const machines = MACHINE_SIZES.map(({ name, cpus, premium }): Doc => {
      const capabilities = [
        { name: "vCPUs", value: String(cpus) },
        { name: "PremiumIO", value: premium ? "True" : "False" },
        { name: "HyperVGenerations", value: premium ? "V1,V2" : "V1" },
      ];
      return { resourceType: "virtualMachines", name, tier: "Standard", capabilities, ...offered };
    });
    return page(context, [...machines, ...disks]);
  },
};
