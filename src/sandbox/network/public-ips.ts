import { isDeepStrictEqual } from "node:util";
import { normalLocation } from "../core/account.ts";
import type { Cloud } from "../core/cloud.ts";
import { oneOf } from "../core/errors.ts";
import type { Resource, ResourceType, Write } from "../core/family.ts";
import type { Doc } from "../core/json.ts";
import { machineOf, NIC_TYPE } from "./interfaces.ts";
import { link, links, madeUp } from "./links.ts";
import { checkedName, networkError, networkType, refuseIfUsed, usersOf } from "./network-type.ts";
import { addressText, rangeOf } from "./ranges.ts";

export const PUBLIC_IP_TYPE = "Microsoft.Network/publicIPAddresses";
const NAT_GATEWAY_TYPE = "Microsoft.Network/natGateways";

/** Ranges that are set aside for tests and documentation, so that no address here is somebody's. */
const ADDRESSES = { IPv4: "198.18.0.0/15", IPv6: "2001:db8::/96" };

export const publicIp: ResourceType = networkType({
  type: PUBLIC_IP_TYPE,
  put(write): Doc {
    const { id, body, previous } = write;
    const sent = body.properties;
    checkedName(write.name);
    const sku = {
      name: oneOf(body.sku?.name ?? "Basic", ["Basic", "Standard", "StandardV2"], "sku.name"),
      tier: oneOf(body.sku?.tier ?? "Regional", ["Regional", "Global"], "sku.tier"),
    };
    const method = oneOf(sent.publicIPAllocationMethod ?? "Dynamic", ["Static", "Dynamic"], "publicIPAllocationMethod");
    if (sku.name !== "Basic" && method !== "Static")
      throw networkError(
        "StandardAndStaticPublicIPAllocationMethodRequired",
        `${id} is ${sku.name}, so must be static.`,
      );
    const properties = {
      ipAddress: method === "Static" ? previous?.properties.ipAddress : undefined,
      publicIPAddressVersion: oneOf(sent.publicIPAddressVersion ?? "IPv4", ["IPv4", "IPv6"], "publicIPAddressVersion"),
      publicIPAllocationMethod: method,
      idleTimeoutInMinutes: sent.idleTimeoutInMinutes ?? 4,
      dnsSettings: dnsSettings(write),
      ipTags: sent.ipTags ?? [],
      publicIPPrefix: link(write, sent.publicIPPrefix, id),
      ddosSettings: {
        protectionMode: sent.ddosSettings?.protectionMode ?? "VirtualNetworkInherited",
        ddosProtectionPlan: link(write, sent.ddosSettings?.ddosProtectionPlan, id),
      },
    };
    const zones = body.zones?.length > 0 ? body.zones : undefined;
    if (previous && !isDeepStrictEqual(new Set(zones), new Set(previous.zones)))
      throw networkError("ResourceAvailabilityZonesCannotBeModified", `The zones of ${id} cannot change.`);
    if (
      previous?.properties.ipAddress &&
      !isDeepStrictEqual(new Set(properties.ipTags), new Set(previous.properties.ipTags))
    )
      throw networkError(
        "IpTagsCannotBeModifiedForExistingStaticPublicIPAddress",
        `The IP tags of ${id} cannot change.`,
      );
    return { sku, zones, extendedLocation: body.extendedLocation, properties };
  },
  finish(resource): void {
    if (resource.properties.publicIPAllocationMethod === "Static")
      resource.properties.ipAddress ??= addressFor(resource);
  },
  view(copy, { cloud }): void {
    const user = cloud.store.referencesTo(copy.id).find(({ field }) => /^publicIPAddress(es)?$/i.test(field));
    if (!user) return;
    const { resource, holder } = user;
    copy.properties[resource.type === NAT_GATEWAY_TYPE ? "natGateway" : "ipConfiguration"] = { id: holder };
    // A dynamic address exists only while something runs behind it.
    if (resource.type !== NIC_TYPE || machineOf(cloud, resource.id)) copy.properties.ipAddress ??= addressFor(copy);
  },
  checkDelete: ({ id }, { cloud }) => refuseIfUsed(cloud, id, "PublicIPAddressCannotBeDeleted"),
});

export const natGateway: ResourceType = networkType({
  type: NAT_GATEWAY_TYPE,
  put(write): Doc {
    const { properties: sent, sku, zones } = write.body;
    const lists = ["publicIpAddresses", "publicIpAddressesV6", "publicIpPrefixes", "publicIpPrefixesV6"];
    const properties = {
      idleTimeoutInMinutes: sent.idleTimeoutInMinutes ?? 4,
      ...Object.fromEntries(lists.map((list) => [list, links(write, sent[list], write.id)])),
    };
    return { sku: { name: "Standard", tier: "Regional", ...sku }, zones, properties };
  },
  view({ id, properties }, { cloud }): void {
    const subnets = usersOf(cloud, id);
    Object.assign(properties, subnets && { subnets });
  },
  checkDelete: ({ id }, { cloud }) => refuseIfUsed(cloud, id, "InUseNatGatewayCannotBeDeleted"),
});

function addressFor({ id, properties }: Resource): string {
  const { version, first, last } = rangeOf(ADDRESSES[properties.publicIPAddressVersion as "IPv4" | "IPv6"], id);
  return addressText(version, first + (BigInt(`0x${madeUp(id, 8)}`) % (last - first)));
}

function dnsSettings({ cloud, id, body }: Write): Doc | undefined {
  const { domainNameLabel, domainNameLabelScope, reverseFqdn } = body.properties.dnsSettings ?? {};
  if (!domainNameLabel) return reverseFqdn ? { reverseFqdn } : undefined;
  const label = domainNameLabelScope ? `${domainNameLabel}.${madeUp(id, 16)}` : domainNameLabel;
  const fqdn = `${label}.${normalLocation(body.location)}.cloudapp.azure.com`;
  if (holdersOf(cloud, fqdn).some((holder) => holder !== id))
    throw networkError("DnsRecordInUse", `Another public IP has the name ${fqdn}.`);
  return { domainNameLabel, domainNameLabelScope, fqdn, reverseFqdn: reverseFqdn || undefined };
}

function holdersOf(cloud: Cloud, fqdn: string): string[] {
  const all = cloud.store.all({ type: PUBLIC_IP_TYPE });
  return all.filter(({ properties }) => properties.dnsSettings?.fqdn === fqdn).map(({ id }) => id);
}
