import { idOf } from "../model.ts";

const ID = idOf("Network/virtualNetworks", "shared");

export const SUBNET = { gateway: `${ID}/subnets/gateway`, machines: `${ID}/subnets/machines` };

/** A network that belongs to no state. */
export const VIRTUAL_NETWORK = {
  [ID]: { properties: { addressSpace: { addressPrefixes: ["10.0.0.0/16"] } } },
  [SUBNET.gateway]: { properties: { addressPrefix: "10.0.0.0/24" } },
  [SUBNET.machines]: { properties: { addressPrefix: "10.0.1.0/24" } },
};
