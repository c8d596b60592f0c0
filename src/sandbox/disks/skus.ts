import type { Reply } from "../core/call.ts";
import type { Route } from "../core/family.ts";
import type { Doc } from "../core/json.ts";
import { page } from "../core/paging.ts";
import { DISK_SKUS, skuTier } from "./performance.ts";

/** A few machine sizes, with the capabilities that decide whether an attached disk can grow without a stop. */
const MACHINE_SIZES: [name: string, cpus: number, premium: boolean][] = [
  ["Standard_A1_v2", 1, false],
  ["Standard_B1s", 1, true],
  ["Standard_B2s", 2, true],
  ["Standard_D2_v3", 2, false],
  ["Standard_D2s_v3", 2, true],
  ["Standard_D2s_v5", 2, true],
  ["Standard_D4s_v3", 4, true],
  ["Standard_D4s_v5", 4, true],
  ["Standard_DS1_v2", 1, true],
  ["Standard_DS2_v2", 2, true],
  ["Standard_F2", 2, false],
  ["Standard_F2s_v2", 2, true],
  ["Standard_F4", 4, false],
];

export const skuRoute: Route = {
  method: "GET",
  path: "/subscriptions/{subscription}/providers/Microsoft.Compute/skus",
  handle(context): Reply {
    const location = /location eq '([^']+)'/i.exec(context.call.query.get("$filter") ?? "")?.[1] ?? "westeurope";
    const offered = { locations: [location], locationInfo: [{ location, zones: ["1", "2", "3"] }], restrictions: [] };
    const disks = DISK_SKUS.map((name): Doc => ({ resourceType: "disks", name, tier: skuTier(name), ...offered }));
    const machines = MACHINE_SIZES.map(([name, cpus, premium]): Doc => {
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
