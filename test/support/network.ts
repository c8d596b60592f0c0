import { SUBSCRIPTION_ID } from "../../src/sandbox/core/account.ts";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import { IN_GROUP } from "./hcl.ts";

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

export function virtualNetwork(body = "") {
  return `
    resource "azurerm_virtual_network" "main" {
      ${IN_GROUP}
      name          = "main"
      address_space = ["10.0.0.0/16"]
      ${body}
    }\n`;
}

/** A standalone subnet of `virtualNetwork`, with the range 10.0.INDEX.0/24. */
export function subnet(name: string, index: number, body = "") {
  return `
    resource "azurerm_subnet" "${name}" {
      name                 = "${name}"
      resource_group_name  = azurerm_resource_group.main.name
      virtual_network_name = azurerm_virtual_network.main.name
      address_prefixes     = ["10.0.${index}.0/24"]
      ${body}
    }\n`;
}

export function inlineSubnet(name: string, index: number, body = "") {
  return `subnet {\n name = "${name}"\n address_prefixes = ["10.0.${index}.0/24"]\n ${body}\n}\n`;
}

export function routeTable(body = "") {
  return `resource "azurerm_route_table" "main" {\n ${IN_GROUP}\n name = "routes"\n ${body}\n}\n`;
}

export function securityGroup(name = "main") {
  return `resource "azurerm_network_security_group" "${name}" {\n ${IN_GROUP}\n name = "nsg-${name}"\n}\n`;
}

/** Attaches `securityGroup()` and `routeTable()` to a subnet, given as an expression. */
export function associations(name: string, subnetId: string, meta = "") {
  return `
    resource "azurerm_subnet_network_security_group_association" "${name}" {
      ${meta}
      subnet_id                 = ${subnetId}
      network_security_group_id = azurerm_network_security_group.main.id
    }
    resource "azurerm_subnet_route_table_association" "${name}" {
      ${meta}
      subnet_id      = ${subnetId}
      route_table_id = azurerm_route_table.main.id
    }\n`;
}

/** The entries of one list of a document in Azure: their properties by name. */
export function entriesIn(sandbox: Sandbox, typeAndName: string, list: string) {
  const entries = sandbox.get(networkId(typeAndName)).properties[list];
  return Object.fromEntries(entries.map(({ name, properties }) => [name, properties]));
}
