import ipaddr from "ipaddr.js";
import { CLIENT_ADDRESS } from "../core/account.ts";
import type { Cloud } from "../core/cloud.ts";
import { badRequest, oneOf } from "../core/errors.ts";
import type { Resource } from "../core/family.ts";
import type { Doc } from "../core/json.ts";

const MOST_ADDRESSES = 1000;
const MOST_SUBNETS = 200;

function addressRule({ value }: Doc): Doc {
  const range = String(value).includes("/") ? value : `${value}/32`;
  if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(range) || ipaddr.IPv4.parseCIDR(range)[0].range() === "private") {
    throw badRequest("BadRequest", `ipRules has '${value}', which is not a public IPv4 address or range.`);
  }
  return { value: range };
}

function subnetRule({ id, ignoreMissingVnetServiceEndpoint }: Doc, cloud: Cloud): Doc {
  const subnet = cloud.get(String(id));
  const endpoints: Doc[] = subnet?.properties.serviceEndpoints ?? [];
  // A subnet that the sandbox does not hold may be in somebody else's subscription.
  if (subnet && !ignoreMissingVnetServiceEndpoint && !endpoints.some((one) => one.service === "Microsoft.KeyVault")) {
    throw badRequest("VirtualNetworkNotValid", `Subnet ${id} has no service endpoint for Microsoft.KeyVault.`);
  }
  return { id: String(id).toLowerCase(), ignoreMissingVnetServiceEndpoint };
}

/** Azure shows no firewall at all while it has the default settings. */
export function checkedFirewall(sent: Doc | undefined, cloud: Cloud): Doc | undefined {
  const { bypass = "AzureServices", defaultAction = "Allow", ipRules = [], virtualNetworkRules = [] } = sent ?? {};
  if (ipRules.length > MOST_ADDRESSES || virtualNetworkRules.length > MOST_SUBNETS) {
    throw badRequest("BadRequest", `A vault takes ${MOST_ADDRESSES} IP rules and ${MOST_SUBNETS} subnet rules.`);
  }
  const firewall = {
    bypass: oneOf(bypass, ["AzureServices", "None"], "bypass", "BadRequest"),
    // The specification lacks None, but users have met vaults that hold it.
    defaultAction: oneOf(defaultAction, ["Allow", "Deny", "None"], "defaultAction", "BadRequest"),
    ipRules: ipRules.map(addressRule),
    virtualNetworkRules: virtualNetworkRules.map((rule: Doc) => subnetRule(rule, cloud)),
  };
  const hasRules = ipRules.length + virtualNetworkRules.length > 0;
  return hasRules || firewall.bypass === "None" || firewall.defaultAction !== "Allow" ? firewall : undefined;
}

/** The inner code and the words of the network's refusal of the sandbox's client, if it refuses. */
export function networkRefusal({ properties }: Resource): [code: string, message: string] | undefined {
  const { publicNetworkAccess, networkAcls } = properties;
  if (publicNetworkAccess === "Disabled") return ["ForbiddenByConnection", "The vault's public network access is off."];
  const client = ipaddr.IPv4.parse(CLIENT_ADDRESS);
  const isListed = networkAcls?.ipRules.some(({ value }: Doc) => client.match(ipaddr.IPv4.parseCIDR(value)));
  if (networkAcls?.defaultAction !== "Deny" || isListed) return undefined;
  return ["ForbiddenByFirewall", `The vault's firewall does not let in the client address ${CLIENT_ADDRESS}.`];
}
