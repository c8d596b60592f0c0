import { SUBSCRIPTION_ID } from "../../src/sandbox/core/account.ts";

/** The id of a Network resource, by default in the group that `GROUP` declares. */
export function networkId(typeAndName: string, group = "rg") {
  return `/subscriptions/${SUBSCRIPTION_ID}/resourceGroups/${group}/providers/Microsoft.Network/${typeAndName}`;
}

// The sandbox has no model of these types, so it takes a reference to one on trust.
export const DDOS_PLAN = networkId("ddosProtectionPlans/plan", "platform");
export const ENDPOINT_POLICY = networkId("serviceEndpointPolicies/storage", "platform");

export const POOL = networkId("networkManagers/manager/ipamPools/pool", "platform");

/** For a parity case's `existing`: the address pool `POOL`. */
export const addressPool = {
  "/resourceGroups/platform": { location: "westeurope" },
  "/resourceGroups/platform/providers/Microsoft.Network/networkManagers/manager": { location: "westeurope" },
  "/resourceGroups/platform/providers/Microsoft.Network/networkManagers/manager/ipamPools/pool": {
    properties: { addressPrefixes: ["10.100.0.0/16"] },
  },
};
