import type { Cloud } from "../core/cloud.ts";
import { oneOf } from "../core/errors.ts";
import type { ResourceType, Write } from "../core/family.ts";
import { type Doc, pick, sameText } from "../core/json.ts";
import { allocate, allocatedPrefixes } from "./address-pools.ts";
import { link } from "./links.ts";
import { checkedName, childList, networkError, networkType, reference } from "./network-type.ts";
import { isAddress } from "./ranges.ts";
import { addBackReferences, checkTenants, subnetList, VNET_TYPE } from "./subnets.ts";

export const virtualNetwork: ResourceType = networkType({
  type: VNET_TYPE,
  children: { subnets: {}, virtualNetworkPeerings: {} },
  put(write): Doc {
    checkedName(write.name);
    const sent = write.body.properties;
    // Unlike other lists, these two stay when a request does not mention them.
    for (const list of ["subnets", "virtualNetworkPeerings"])
      if (write.child || write.call.body?.properties?.[list] === undefined)
        sent[list] ??= write.previous?.properties[list];
    const addressSpace = addressSpaceOf(write);
    const policies = sent.privateEndpointVNetPolicies || "Disabled";
    const properties = {
      ...pick(sent, ["flowTimeoutInMinutes", "encryption"]),
      addressSpace,
      dhcpOptions: sent.dhcpOptions && { dnsServers: dnsServers(sent.dhcpOptions.dnsServers, write.id) },
      bgpCommunities: sent.bgpCommunities && { ...sent.bgpCommunities, regionalCommunity: "12076:50000" },
      privateEndpointVNetPolicies: oneOf(policies, ["Disabled", "Basic"], "privateEndpointVNetPolicies"),
      subnets: subnetList(write, addressSpace),
      virtualNetworkPeerings: childList(write, VNET_TYPE, "virtualNetworkPeerings", (own, entry) =>
        peering(write, own, entry),
      ),
      enableDdosProtection: sent.enableDdosProtection ?? false,
      ddosProtectionPlan: link(write, sent.ddosProtectionPlan, write.id),
    };
    return { extendedLocation: write.body.extendedLocation, properties };
  },
  view({ id, properties }, { cloud }): void {
    for (const subnet of properties.subnets) addBackReferences(cloud, subnet);
    for (const entry of properties.virtualNetworkPeerings ?? []) addPeeringState(cloud, id, entry.properties);
  },
  checkDelete({ properties }, { cloud }): void {
    for (const subnet of properties.subnets) checkTenants(cloud, subnet);
  },
});

export function dnsServers(sent: unknown[] | undefined, from: string): unknown[] {
  const bad = sent?.find((server) => !isAddress(server) && server !== "AzureProvidedDNS");
  if (bad !== undefined) throw networkError("InvalidIPAddressFormat", `DNS server '${bad}' of ${from} is no address.`);
  return sent ?? [];
}

function addressSpaceOf(write: Write): Doc {
  const { cloud, id, body, previous } = write;
  const sent = body.properties.addressSpace ?? {};
  const lists = {
    sent: sent.ipamPoolPrefixAllocations,
    previous: previous?.properties.addressSpace.ipamPoolPrefixAllocations,
  };
  const allocations = allocate(write, id, lists, (pool) => ({
    space: cloud.get(pool)?.properties.addressPrefixes ?? [],
    taken: cloud.store
      .all({ type: VNET_TYPE })
      .flatMap(({ properties }) => allocatedPrefixes(properties.addressSpace.ipamPoolPrefixAllocations)),
  }));
  const addressPrefixes = allocations ? allocatedPrefixes(allocations) : sent.addressPrefixes;
  if (!Array.isArray(addressPrefixes) || addressPrefixes.length === 0)
    throw networkError("NoAddressPrefixOrPoolProvided", `${id} needs an address range or an address pool.`);
  return { addressPrefixes, ipamPoolPrefixAllocations: allocations };
}

function peering({ cloud }: Write, sent: Doc, { id, previous }: { id: string; previous?: Doc }): Doc {
  return {
    allowVirtualNetworkAccess: true,
    allowForwardedTraffic: false,
    allowGatewayTransit: false,
    useRemoteGateways: false,
    peerCompleteVnets: true,
    ...sent,
    remoteVirtualNetwork:
      previous?.properties.remoteVirtualNetwork ?? reference(cloud, sent.remoteVirtualNetwork ?? {}, id),
  };
}

function addPeeringState(cloud: Cloud, vnetId: string, own: Doc): void {
  const remote = cloud.store.find(own.remoteVirtualNetwork.id)?.properties;
  const returned = remote?.virtualNetworkPeerings.some((entry: Doc) =>
    sameText(entry.properties.remoteVirtualNetwork.id, vnetId),
  );
  own.peeringState = returned ? "Connected" : remote ? "Initiated" : "Disconnected";
  for (const field of ["remoteAddressSpace", "remoteVirtualNetworkAddressSpace"])
    own[field] = { addressPrefixes: [...(remote?.addressSpace.addressPrefixes ?? [])] };
}
