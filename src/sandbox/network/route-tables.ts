import { oneOf } from "../core/errors.ts";
import type { ResourceType } from "../core/family.ts";
import type { Doc } from "../core/json.ts";
import { checkedName, childList, networkError, networkType, refuseIfUsed, usersOf } from "./network-type.ts";
import { isAddress, isCidr, rangeOf } from "./ranges.ts";

export const ROUTE_TABLE_TYPE = "Microsoft.Network/routeTables";

const MAX_ROUTES = 400;
const HOPS = ["VirtualNetworkGateway", "VnetLocal", "Internet", "VirtualAppliance", "None"];

export const routeTable: ResourceType = networkType({
  type: ROUTE_TABLE_TYPE,
  children: { routes: {} },
  put(write): Doc {
    checkedName(write.name);
    const routes = childList(write, ROUTE_TABLE_TYPE, "routes", route);
    if (routes.length > MAX_ROUTES)
      throw networkError("RoutesPerRouteTableLimitReached", `A route table takes at most ${MAX_ROUTES} routes.`);
    const taken = new Map<string, string>();
    for (const { name, properties } of routes) {
      const other = taken.get(properties.addressPrefix);
      if (other) throw networkError("RouteConflict", `Routes ${other} and ${name} have the same address prefix.`);
      taken.set(properties.addressPrefix, name);
    }
    const { disableBgpRoutePropagation = false, disablePeeringRoute = "None" } = write.body.properties;
    return { properties: { disableBgpRoutePropagation, disablePeeringRoute, routes } };
  },
  view({ id, properties }, { cloud }): void {
    const subnets = usersOf(cloud, id);
    Object.assign(properties, subnets && { subnets });
  },
  checkDelete: ({ id }, { cloud }) => refuseIfUsed(cloud, id, "InUseRouteTableCannotBeDeleted"),
});

function route(sent: Doc, { id }: { id: string }): Doc {
  const { addressPrefix } = sent;
  const isServiceTag = /^[a-z][a-z\d.]*$/i.test(addressPrefix ?? "");
  if (isCidr(addressPrefix)) rangeOf(addressPrefix, id);
  else if (!isServiceTag)
    throw networkError("InvalidAddressPrefixFormat", `${id} has the malformed address prefix '${addressPrefix}'.`);
  const nextHopType = oneOf(sent.nextHopType, HOPS, `The next hop type of ${id}`, "InvalidRequestFormat");
  const nextHopIpAddress = sent.nextHopIpAddress || undefined;
  if (nextHopType === "VirtualAppliance" && !isAddress(nextHopIpAddress))
    throw networkError("MissingNextHopIpAddress", `${id} leads to an appliance, and needs its address.`);
  if (nextHopType !== "VirtualAppliance" && nextHopIpAddress)
    throw networkError("NextHopIpAddressNotAllowed", `${id} takes no address, since it leads to ${nextHopType}.`);
  return { addressPrefix, nextHopType, nextHopIpAddress, hasBgpOverride: false };
}
