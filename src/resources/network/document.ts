import { objectsAt, setAt } from "../../azure/documents/json.ts";
import type { DocumentKind } from "../../azure/documents/kind.ts";
import type { ResourceDefinition } from "../definition/definition.ts";

/** Every Network document: replaced whole by a PUT, on condition of its ETag. */
export const NETWORK_DOCUMENT: DocumentKind = { apiVersion: "2025-01-01", update: "put", conditional: true };

/** What the definitions of this family have in common. */
export const NETWORK_RESOURCE: Pick<ResourceDefinition, "identity" | "timeouts" | "document"> = {
  identity: true,
  timeouts: { create: 30, read: 5, update: 30, delete: 30 },
  document: NETWORK_DOCUMENT,
};

/** A subnet, rule or route, which its parent lists under `collection`. */
export function networkChild(collection: string, parent = NETWORK_DOCUMENT): DocumentKind {
  return { ...NETWORK_DOCUMENT, parent: { kind: parent, collection } };
}

/** Azure ignores a subnet's lists of what is in it, and in a large network they pass its limit on a request's size. */
export const VIRTUAL_NETWORK_DOCUMENT: DocumentKind = {
  ...NETWORK_DOCUMENT,
  writable: (network) => {
    for (const subnet of objectsAt(network, "properties.subnets")) {
      for (const list of ["ipConfigurations", "privateEndpoints"]) setAt(subnet, `properties.${list}`, undefined);
    }
    return network;
  },
};

export const SUBNET_DOCUMENT: DocumentKind = {
  ...networkChild("subnets", VIRTUAL_NETWORK_DOCUMENT),
  deletedAlone: true,
};
