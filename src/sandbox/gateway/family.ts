import { type Actor, resourceArgument } from "../core/actor.ts";
import type { Cloud } from "../core/cloud.ts";
import { ArmError } from "../core/errors.ts";
import type { Family } from "../core/family.ts";
import type { Doc } from "../core/json.ts";
import { groupIdOf } from "../core/resource-id.ts";
import { GATEWAY_TYPE } from "./collections.ts";
import { gateway } from "./gateway.ts";
import { rebuilt } from "./ingress.ts";

const agic: Actor = {
  name: "agic",
  description: "Rebuild an application gateway from a cluster's ingresses, as the Kubernetes ingress controller does",
  arguments: [
    resourceArgument("gateway", "the gateway"),
    { name: "ingress", kind: "list", placeholder: "HOST[/PATH]", description: "an ingress that the cluster has now" },
    { name: "tls", kind: "flag", description: "give each host a certificate, and redirect HTTP to HTTPS" },
    { name: "namespace", kind: "text", placeholder: "NAME", description: "of the ingresses (default: default)" },
    { name: "pod", kind: "list", placeholder: "IP", description: "a pod behind each service (default: 10.244.0.10)" },
    {
      name: "prohibit",
      kind: "list",
      placeholder: "HOST",
      description: "shared mode: leave this host's entries alone",
    },
    {
      name: "routeTable",
      kind: "text",
      placeholder: "TABLE",
      description: "kubenet: attach it to the gateway's subnet",
    },
  ],
  run({ gateway: name, ingress, tls, namespace = "default", pod, prohibit, routeTable }, cloud): string {
    const id = cloud.resolve(name, GATEWAY_TYPE);
    const read = cloud.request("GET", id);
    if (routeTable) attachRouteTable(read, cloud.resolve(routeTable, "Microsoft.Network/routeTables"), cloud);
    const body = rebuilt(read, {
      id: `${groupIdOf(id)}/providers/Microsoft.ContainerService/managedClusters/aks`,
      namespace,
      ingresses: ingress,
      pods: pod.length > 0 ? pod : ["10.244.0.10"],
      tls,
      prohibited: prohibit,
    });
    // It sends no If-Match and does not wait its turn, so an operation that is running is superseded.
    const { status, body: answer } = cloud.send("PUT", id, body);
    if (status >= 400) throw new ArmError(status, answer.error.code, answer.error.message);
    cloud.operations.finishAll(id);
    return `The ingress controller rebuilt ${read.name} for ${ingress.join(", ") || "a cluster with no ingress"}.`;
  },
};

function attachRouteTable({ properties }: Doc, id: string, cloud: Cloud): void {
  const subnet = cloud.request("GET", properties.gatewayIPConfigurations[0].properties.subnet.id);
  if (subnet.properties.routeTable) return;
  cloud.request("PUT", subnet.id, { properties: { ...subnet.properties, routeTable: { id } } });
}

export const gateways: Family = { types: [gateway], actors: [agic] };
