import type { Family } from "../core/family.ts";
import { networkActors } from "./actors.ts";
import { networkInterface } from "./interfaces.ts";
import { natGateway, publicIp } from "./public-ips.ts";
import { routeTable } from "./route-tables.ts";
import { securityGroup } from "./security-groups.ts";
import { virtualNetwork } from "./virtual-networks.ts";

export const networks: Family = {
  types: [securityGroup, virtualNetwork, routeTable, publicIp, natGateway, networkInterface],
  actors: networkActors,
};
