import type { Family } from "../definition/definition.ts";
import { associations } from "./associations.ts";
import { forwardedWriters } from "./forwarded-writers.ts";
import { networkInterface } from "./interface.ts";
import { publicIp, publicIpData } from "./public-ip.ts";
import { route, routeTable } from "./route-table.ts";
import { securityGroup, securityGroupData, securityRule } from "./security-group.ts";
import { subnet, subnetData } from "./subnet.ts";
import { virtualNetwork, virtualNetworkData } from "./virtual-network.ts";

export const network: Family = {
  resources: [
    securityGroup,
    securityRule,
    virtualNetwork,
    subnet,
    routeTable,
    route,
    publicIp,
    networkInterface,
    ...associations,
  ],
  dataSources: [securityGroupData, virtualNetworkData, subnetData, publicIpData],
  forwardedWriters,
};
