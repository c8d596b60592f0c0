import { type Actor, type ActorArgument, resourceArgument, splitAssignment } from "../core/actor.ts";
import type { Cloud } from "../core/cloud.ts";
import { SandboxError } from "../core/errors.ts";
import type { Resource } from "../core/family.ts";
import { type Doc, named } from "../core/json.ts";
import { nameOf } from "../core/resource-id.ts";
import { madeUp } from "./links.ts";
import { PUBLIC_IP_TYPE } from "./public-ips.ts";
import { ROUTE_TABLE_TYPE } from "./route-tables.ts";
import { SECURITY_GROUP_TYPE } from "./security-groups.ts";

const securityGroupArgument = resourceArgument("securityGroup", "the security group");

const list = (name: string, placeholder: string, description: string): ActorArgument => ({
  name,
  kind: "list",
  placeholder,
  description,
});

const aksRoutes: Actor = {
  name: "aks-routes",
  description: "Add a route for each node of a kubenet cluster, as AKS does",
  arguments: [
    resourceArgument("routeTable", "the route table"),
    list("node", "NAME", "a node; by default there are two"),
  ],
  run({ routeTable, node }, cloud): string {
    const id = cloud.resolve(routeTable, ROUTE_TABLE_TYPE);
    const nodes: string[] = node.length > 0 ? node : [0, 1].map((index) => `aks-default-12345678-vmss00000${index}`);
    addEntries(cloud, id, "routes", nodes, (_, routes) => {
      const slot = firstFree(0, (index) => routes.some((route) => route.addressPrefix === `10.244.${index}.0/24`));
      return {
        addressPrefix: `10.244.${slot}.0/24`,
        nextHopType: "VirtualAppliance",
        nextHopIpAddress: `10.224.0.${slot + 4}`,
      };
    });
    return `AKS routes the pods of ${nodes.join(", ")} through ${nameOf(id)}.`;
  },
};

const aksRules: Actor = {
  name: "aks-rules",
  description: "Open ports for a Kubernetes LoadBalancer service, as AKS does",
  arguments: [securityGroupArgument, list("port", "PORT", "a port of the service; by default 80 and 443")],
  run({ securityGroup, port }, cloud): string {
    const id = cloud.resolve(securityGroup, SECURITY_GROUP_TYPE);
    const ports: string[] = port.length > 0 ? port : ["80", "443"];
    addEntries(cloud, id, "securityRules", [`k8s-azure-lb_allow_IPv4_${madeUp(ports.join(), 32)}`], (_, rules) => ({
      ...allowed(rules, "Inbound", 500),
      protocol: "Tcp",
      sourceAddressPrefix: "Internet",
      destinationAddressPrefixes: ["198.51.100.10"],
      destinationPortRanges: ports,
    }));
    return `AKS opened port ${ports.join(", ")} in ${nameOf(id)}.`;
  },
};

/** Direction, destination and port of the rules that a workspace needs. */
const WORKSPACE_RULES: Record<string, [string, string, string]> = {
  "worker-to-worker-inbound": ["Inbound", "VirtualNetwork", "*"],
  "worker-to-databricks-webapp": ["Outbound", "AzureDatabricks", "443"],
  "worker-to-sql": ["Outbound", "Sql", "3306"],
  "worker-to-storage": ["Outbound", "Storage", "443"],
  "worker-to-worker-outbound": ["Outbound", "VirtualNetwork", "*"],
  "worker-to-eventhub": ["Outbound", "EventHub", "9093"],
};
const WORKSPACE_PREFIX = "Microsoft.Databricks-workspaces_UseOnly_databricks-";

const databricksRules: Actor = {
  name: "databricks-rules",
  description: "Add the rules of a Databricks workspace to a security group",
  arguments: [securityGroupArgument],
  run({ securityGroup }, cloud): string {
    const id = cloud.resolve(securityGroup, SECURITY_GROUP_TYPE);
    const names = Object.keys(WORKSPACE_RULES).map((name) => WORKSPACE_PREFIX + name);
    addEntries(cloud, id, "securityRules", names, (name, rules) => {
      const [direction, destination, port] = WORKSPACE_RULES[name.slice(WORKSPACE_PREFIX.length)] as [
        string,
        string,
        string,
      ];
      return {
        ...allowed(rules, direction, 100),
        protocol: port === "*" ? "*" : "Tcp",
        sourceAddressPrefix: "VirtualNetwork",
        destinationAddressPrefix: destination,
        destinationPortRange: port,
      };
    });
    return `Databricks added its ${names.length} rules to ${nameOf(id)}.`;
  },
};

const stampPublicIp: Actor = {
  name: "stamp-public-ip",
  description: "Add IP tags or zones to a public IP, as only the platform can",
  arguments: [
    resourceArgument("publicIp", "the public IP"),
    list("ipTag", "TYPE=TAG", "an IP tag, such as FirstPartyUsage=/Unprivileged"),
    list("zone", "ZONE", "a zone that the address now spans too"),
  ],
  run({ publicIp, ipTag, zone }, cloud): string {
    if (ipTag.length + zone.length === 0) throw new SandboxError("stamp-public-ip needs an IP tag or a zone.");
    const resource = cloud.store.find(cloud.resolve(publicIp, PUBLIC_IP_TYPE)) as Resource;
    const held = resource.properties.ipTags.map(({ ipTagType, tag }: Doc) => [ipTagType, tag]);
    const tags = new Map([...held, ...ipTag.map(splitAssignment)]);
    resource.properties.ipTags = [...tags].map(([ipTagType, tag]) => ({ ipTagType, tag }));
    if (zone.length > 0) resource.zones = [...new Set([...(resource.zones ?? []), ...zone])];
    cloud.touch(resource);
    return `The platform stamped ${resource.name} with ${[...ipTag, ...zone.map((name: string) => `zone ${name}`)].join(", ")}.`;
  },
};

export const networkActors: Actor[] = [aksRoutes, aksRules, databricksRules, stampPublicIp];

/** These writers read the whole document, add the entries that it lacks, and write it back. */
function addEntries(
  cloud: Cloud,
  id: string,
  collection: string,
  names: string[],
  make: (name: string, others: Doc[]) => Doc,
): void {
  cloud.operations.finishAll(id);
  const doc = cloud.request("GET", id);
  const entries: Doc[] = doc.properties[collection];
  for (const name of names) {
    const others = entries.map((entry) => entry.properties);
    if (!named(entries, name)) entries.push({ name, properties: make(name, others) });
  }
  cloud.request("PUT", id, doc);
}

function allowed(rules: Doc[], direction: string, lowest: number): Doc {
  const priority = firstFree(lowest, (slot) =>
    rules.some((rule) => rule.priority === slot && rule.direction === direction),
  );
  return { access: "Allow", direction, priority, sourcePortRange: "*" };
}

function firstFree(from: number, isTaken: (slot: number) => boolean): number {
  return isTaken(from) ? firstFree(from + 1, isTaken) : from;
}
