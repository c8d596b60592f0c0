import type { DocumentKind } from "../../azure/documents/kind.ts";

/** Every Network document: replaced whole by a PUT, on condition of its ETag. */
export const NETWORK_DOCUMENT: DocumentKind = { apiVersion: "2025-01-01", update: "put", conditional: true };

/** A subnet, rule or route, which its parent lists under `collection`. */
export function networkChild(collection: string): DocumentKind {
  return {
    ...NETWORK_DOCUMENT,
    parent: { kind: NETWORK_DOCUMENT, collection },
    deletedAlone: collection === "subnets",
  };
}
