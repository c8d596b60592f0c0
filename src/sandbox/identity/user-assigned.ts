import { randomUUID } from "node:crypto";
import { TENANT_ID } from "../core/account.ts";
import { badRequest, oneOf } from "../core/errors.ts";
import type { ResourceType, Write } from "../core/family.ts";
import type { Doc } from "../core/json.ts";

export const IDENTITY_TYPE = "Microsoft.ManagedIdentity/userAssignedIdentities";

function spelling(id: string): string {
  return id.replace("/resourceGroups/", "/resourcegroups/");
}

function identityFrom({ name, body, previous }: Write, kept?: string): Doc {
  if (!/^[a-z\d][\w-]{2,127}$/i.test(name)) {
    throw badRequest("BadRequest", `'${name}' must be 3 to 128 letters, digits, hyphens and underscores.`);
  }
  const scope = body.properties.isolationScope ?? kept;
  return {
    tags: body.tags ?? (kept === undefined ? {} : previous?.tags),
    hidden: previous?.hidden ?? { createdAt: Date.now() },
    properties: {
      ...(previous?.properties ?? { tenantId: TENANT_ID, principalId: randomUUID(), clientId: randomUUID() }),
      isolationScope: oneOf(scope ?? "None", ["None", "Regional"], "isolationScope", "BadRequest"),
    },
  };
}

export const userAssignedIdentity: ResourceType = {
  type: IDENTITY_TYPE,
  stateless: true,
  operations: {
    // This Location is the identity's own path, and no operation to poll.
    create: ({ id }) => ({ status: 201, headers: { location: spelling(id) } }),
    update: { status: 200 },
    delete: { status: 200 },
  },
  put: (write) => identityFrom(write),
  patch: (write) => identityFrom(write, write.previous.properties.isolationScope ?? "None"),
  view(copy): void {
    copy.id = spelling(copy.id);
  },
};
