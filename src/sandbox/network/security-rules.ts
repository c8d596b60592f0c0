import { oneOf } from "../core/errors.ts";
import type { Doc } from "../core/json.ts";
import { networkError } from "./network-type.ts";
import { isAddress, isCidr } from "./ranges.ts";

const PROTOCOLS = ["Tcp", "Udp", "Icmp", "Esp", "Ah", "*"];

/** Checks one rule, and returns its properties as Azure stores them. */
export function securityRule(sent: Doc, { id }: { id: string }): Doc {
  const { priority, description } = sent;
  if (!Number.isInteger(priority) || priority < 100 || priority > 4096) {
    throw networkError("SecurityRuleInvalidPriority", `${id} has priority ${priority}; it must be from 100 to 4096.`);
  }
  if (description?.length > 140)
    throw networkError("SecurityRuleDescriptionTooLong", `The description of ${id} is over 140 characters.`);
  return {
    description,
    protocol: oneOf(sent.protocol, PROTOCOLS, `The protocol of ${id}`, "SecurityRuleInvalidProtocol"),
    access: oneOf(sent.access, ["Allow", "Deny"], `The access of ${id}`, "SecurityRuleInvalidAccessType"),
    direction: oneOf(sent.direction, ["Inbound", "Outbound"], `The direction of ${id}`, "SecurityRuleInvalidDirection"),
    priority,
    ...endpoint(sent, "source", id),
    ...endpoint(sent, "destination", id),
  };
}

export function checkPriorities(rules: Doc[]): void {
  const taken = new Map<string, string>();
  for (const { name, properties } of rules) {
    const slot = `${properties.direction} priority ${properties.priority}`;
    if (taken.has(slot))
      throw networkError("SecurityRuleConflict", `Rules ${taken.get(slot)} and ${name} both have ${slot}.`);
    taken.set(slot, name);
  }
}

export function defaultRules(groupId: string): Doc[] {
  const rules: [string, number, string, string, string][] = [
    ["AllowVnetInBound", 65000, "VirtualNetwork", "VirtualNetwork", "Admits traffic from the virtual network"],
    ["AllowAzureLoadBalancerInBound", 65001, "AzureLoadBalancer", "*", "Admits the load balancer's probes"],
    ["DenyAllInBound", 65500, "*", "*", "Refuses whatever else comes in"],
    ["AllowVnetOutBound", 65000, "VirtualNetwork", "VirtualNetwork", "Lets traffic out to the virtual network"],
    ["AllowInternetOutBound", 65001, "*", "Internet", "Lets traffic out to the internet"],
    ["DenyAllOutBound", 65500, "*", "*", "Refuses whatever else goes out"],
  ];
  return rules.map(([name, priority, sourceAddressPrefix, destinationAddressPrefix, description]) => {
    const ends = { sourceAddressPrefix, destinationAddressPrefix, sourcePortRange: "*", destinationPortRange: "*" };
    return {
      name,
      id: `${groupId}/defaultSecurityRules/${name}`,
      type: "Microsoft.Network/networkSecurityGroups/defaultSecurityRules",
      properties: {
        description,
        protocol: "*",
        access: name.startsWith("Allow") ? "Allow" : "Deny",
        direction: name.endsWith("InBound") ? "Inbound" : "Outbound",
        priority,
        ...endpoint(ends, "source", name),
        ...endpoint(ends, "destination", name),
      },
    };
  });
}

/** One side of a rule. Of the singular and plural forms exactly one is used; an empty string counts as absent. */
function endpoint(sent: Doc, side: "source" | "destination", id: string): Doc {
  const port = sent[`${side}PortRange`] || undefined;
  const ports: unknown[] = sent[`${side}PortRanges`] ?? [];
  const prefix = sent[`${side}AddressPrefix`] || undefined;
  const prefixes: unknown[] = sent[`${side}AddressPrefixes`] ?? [];
  const groups: Doc[] = sent[`${side}ApplicationSecurityGroups`] ?? [];
  exactlyOne([port, ports.length], `${id} needs exactly one of ${side}PortRange and ${side}PortRanges.`);
  exactlyOne(
    [prefix, prefixes.length, groups.length],
    `${id} needs exactly one of ${side}AddressPrefix, ${side}AddressPrefixes and ${side}ApplicationSecurityGroups.`,
  );

  const badPort = port && port !== "*" ? [port].find(isBadPortRange) : ports.find(isBadPortRange);
  if (badPort !== undefined)
    throw networkError("SecurityRuleInvalidPortRange", `${id} has the invalid port range '${badPort}'.`);
  // `*` and service tags are allowed only in the singular field. Azure takes a bare number there too.
  const isTag = /^(\*|\d+|[a-z][a-z\d.]*)$/i.test(prefix ?? "");
  const badPrefix = (prefix && !isTag ? [prefix] : prefixes).find((entry) => !isAddress(entry) && !isCidr(entry));
  if (badPrefix !== undefined)
    throw networkError("SecurityRuleInvalidAddressPrefix", `${id} has the invalid address prefix '${badPrefix}'.`);
  return {
    [`${side}PortRange`]: port,
    [`${side}PortRanges`]: ports,
    [`${side}AddressPrefix`]: prefix,
    [`${side}AddressPrefixes`]: prefixes,
    [`${side}ApplicationSecurityGroups`]: groups.length > 0 ? groups.map((group) => ({ id: group.id })) : undefined,
  };
}

function exactlyOne(forms: unknown[], message: string): void {
  const count = forms.filter(Boolean).length;
  if (count === 0) throw networkError("SecurityRuleMissingRequiredParameter", message);
  if (count > 1) throw networkError("SecurityRuleContainsConflictingParameters", message);
}

function isBadPortRange(range: unknown): boolean {
  const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(String(range)) ?? [];
  return !(Number(from) <= Number(to) && Number(to) <= 65535);
}
