import { objectsAt, setAt } from "../../azure/documents/json.ts";
import type { DocumentKind } from "../../azure/documents/kind.ts";

/** Every Network document: replaced whole by a PUT, on condition of its ETag. */
export const NETWORK_DOCUMENT: DocumentKind = { apiVersion: "2025-01-01", update: "put", conditional: true };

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
