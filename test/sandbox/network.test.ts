import { expect, test } from "vitest";
import { addressPool, entriesIn, networkId, POOL } from "../support/network.ts";
import { location, NSG, rule, sandboxWithGroup } from "./client.ts";

const NETWORK = networkId("virtualNetworks/main");
const SUBNET = `${NETWORK}/subnets/web`;
const TABLE = networkId("routeTables/routes");
const ADDRESS = networkId("publicIPAddresses/ip");
const NAT = networkId("natGateways/nat");

const network = (more = {}) => ({
  location,
  properties: { addressSpace: { addressPrefixes: ["10.0.0.0/16"] }, ...more },
});
const subnet = (addressPrefix, more = {}) => ({ properties: { addressPrefix, ...more } });
const nic = (more = {}) => ({
  location,
  properties: { ipConfigurations: [{ name: "first", properties: { subnet: { id: SUBNET }, ...more } }] },
});
const STATIC = { location, sku: { name: "Standard" }, properties: { publicIPAllocationMethod: "Static" } };

async function withSubnet() {
  const sandbox = await sandboxWithGroup();
  await sandbox.request("PUT", NETWORK, network());
  await sandbox.request("PUT", SUBNET, subnet("10.0.1.0/29"));
  return sandbox;
}

test("subnets must fit, and stay when a write of their network does not mention them", async () => {
  const sandbox = await withSubnet();
  const put = (prefix) => sandbox.request("PUT", `${NETWORK}/subnets/other`, subnet(prefix));
  await expect(put("10.0.0.0/23")).rejects.toThrow("NetcfgSubnetRangesOverlap");
  await expect(put("10.1.0.0/24")).rejects.toThrow("NetcfgSubnetRangeOutsideVnet");
  await expect(put("10.0.2.1/24")).rejects.toThrow("InvalidCIDRNotation");
  expect((await sandbox.request("PUT", NETWORK, network())).properties.subnets).toHaveLength(1);
  expect((await sandbox.request("PUT", NETWORK, network({ subnets: [] }))).properties.subnets).toEqual([]);
});

test("interfaces take the free addresses, and what is in use cannot go", async () => {
  const sandbox = await withSubnet();
  for (const id of [NSG, TABLE, NAT]) await sandbox.request("PUT", id, { location });
  await sandbox.request("PUT", ADDRESS, STATIC);
  const attached = { networkSecurityGroup: { id: NSG }, routeTable: { id: TABLE }, natGateway: { id: NAT } };
  await sandbox.request("PUT", SUBNET, subnet("10.0.1.0/29", attached));
  const add = async (name, more = {}) =>
    (await sandbox.request("PUT", networkId(`networkInterfaces/${name}`), nic(more))).properties.ipConfigurations[0]
      .properties.privateIPAddress;
  const fixed = (privateIPAddress) => ({ privateIPAllocationMethod: "Static", privateIPAddress });

  expect(await add("a", { ...fixed("10.0.1.5"), publicIPAddress: { id: ADDRESS } })).toBe("10.0.1.5");
  await expect(add("b", fixed("10.0.1.5"))).rejects.toThrow("PrivateIPAddressInUse");
  await expect(add("b", fixed("10.0.1.3"))).rejects.toThrow("PrivateIPAddressNotInSubnet");
  await expect(add("b", { publicIPAddress: { id: ADDRESS } })).rejects.toThrow("PublicIPAddressInUse");
  expect([await add("b"), await add("c")]).toEqual(["10.0.1.4", "10.0.1.6"]);
  await expect(add("d")).rejects.toThrow("SubnetIsFull");

  expect(sandbox.get(SUBNET).properties.ipConfigurations[0].id).toMatch(/\/RG\/.*\/A\/ipConfigurations\/FIRST$/);
  for (const id of [NSG, TABLE, NAT]) expect(sandbox.get(id).properties.subnets).toEqual([{ id: SUBNET }]);
  for (const id of [NSG, TABLE, NAT, ADDRESS, SUBNET, NETWORK])
    await expect(sandbox.request("DELETE", id)).rejects.toThrow("CannotBeDeleted");
  await expect(sandbox.request("PUT", SUBNET, subnet("10.0.2.0/24"))).rejects.toThrow("InUseSubnetCannotBeUpdated");
});

test("a new reference to a busy subnet must be retried", async () => {
  const sandbox = await withSubnet();
  await sandbox.send("PUT", SUBNET, subnet("10.0.1.0/24"));
  const { status, body } = await sandbox.send("PUT", networkId("networkInterfaces/a"), nic());
  expect([status, body.error.details[0].code]).toEqual([429, "ReferencedResourceNotProvisioned"]);
});

test("a pool gives each network a range of its own, and peerings connect in pairs", async () => {
  const sandbox = await sandboxWithGroup();
  for (const [path, body] of Object.entries(addressPool))
    await sandbox.request("PUT", `/subscriptions/${sandbox.subscriptionId}${path}`, body);
  const allocate = async (name, numberOfIpAddresses) => {
    const addressSpace = { ipamPoolPrefixAllocations: [{ pool: { id: POOL }, numberOfIpAddresses }] };
    const { properties } = await sandbox.request(
      "PUT",
      networkId(`virtualNetworks/${name}`),
      network({ addressSpace }),
    );
    return properties.addressSpace.addressPrefixes;
  };
  expect(await allocate("a", "100")).toEqual(["10.100.0.0/25"]);
  expect(await allocate("b", "256")).toEqual(["10.100.1.0/24"]);
  expect(await allocate("a", "256")).toEqual(["10.100.0.0/25", "10.100.0.128/25"]);

  const peer = async (from, to) => {
    const body = { properties: { remoteVirtualNetwork: { id: networkId(`virtualNetworks/${to}`) } } };
    return (await sandbox.request("PUT", networkId(`virtualNetworks/${from}/virtualNetworkPeerings/${to}`), body))
      .properties.peeringState;
  };
  expect([await peer("a", "b"), await peer("b", "a")]).toEqual(["Initiated", "Connected"]);
});

test("AKS and Databricks add their entries at free places, once, and only the platform changes zones", async () => {
  const sandbox = await sandboxWithGroup();
  await sandbox.request("PUT", TABLE, { location });
  await sandbox.request("PUT", NSG, {
    location,
    properties: {
      securityRules: [
        { name: "a", ...rule(100) },
        { name: "b", ...rule(500) },
      ],
    },
  });
  for (const _ of [1, 2]) {
    await sandbox.act("aks-routes", { routeTable: "routes" });
    await sandbox.act("aks-rules", { securityGroup: "web" });
    await sandbox.act("databricks-rules", { securityGroup: "web" });
  }
  const routes = Object.values(entriesIn(sandbox, "routeTables/routes", "routes"));
  expect(routes.map(({ addressPrefix }) => addressPrefix)).toEqual(["10.244.0.0/24", "10.244.1.0/24"]);
  const rules = entriesIn(sandbox, "networkSecurityGroups/web", "securityRules");
  expect(Object.values(rules).map(({ priority }) => priority)).toEqual([100, 500, 501, 101, 100, 101, 102, 103, 104]);
  expect(Object.keys(rules)[2]).toMatch(/^k8s-azure-lb_allow_IPv4_[\da-f]{32}$/);

  await sandbox.request("PUT", ADDRESS, STATIC);
  await sandbox.act("stamp-public-ip", { publicIp: "ip", zone: ["1", "2"] });
  await expect(sandbox.request("PUT", ADDRESS, STATIC)).rejects.toThrow("ResourceAvailabilityZonesCannotBeModified");
});
