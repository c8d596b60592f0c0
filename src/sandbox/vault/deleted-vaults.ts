import { normalLocation } from "../core/account.ts";
import { ok, type Reply } from "../core/call.ts";
import type { Cloud } from "../core/cloud.ts";
import { ArmError } from "../core/errors.ts";
import type { Context, Resource, Route } from "../core/family.ts";
import { type Doc, sameText } from "../core/json.ts";
import { page } from "../core/paging.ts";
import { isWithin, nameOf, parsePath } from "../core/resource-id.ts";
import type { Table } from "../core/store.ts";
import { DAY_SECONDS, purgeItems } from "./items.ts";

const PROVIDER = "/subscriptions/{subscription}/providers/Microsoft.KeyVault";
const DELETED = `${PROVIDER}/locations/{location}/deletedVaults/{name}`;

interface Deleted {
  vault: Resource;
  deletedAt: number;
}

function table(cloud: Cloud): Table<Deleted> {
  return cloud.store.table("deleted-vaults");
}

function deletedId(vaultId: string, location: string): string {
  const provider = PROVIDER.replace("{subscription}", parsePath(vaultId).subscription ?? "");
  return `${provider}/locations/${normalLocation(location)}/deletedVaults/${nameOf(vaultId)}`;
}

export function softDelete(vault: Resource, cloud: Cloud): void {
  table(cloud).set(vault.name, { vault, deletedAt: Date.now() });
}

export function undelete(cloud: Cloud, name: string): void {
  table(cloud).delete(name);
}

/** A deleted vault comes back only in the group and place that it had. */
export function recoverable(cloud: Cloud, id: string, location: string): Resource {
  const vault = table(cloud).get(nameOf(id))?.vault;
  if (vault && sameText(vault.id, id) && vault.location === normalLocation(location)) return vault;
  throw new ArmError(400, "SoftDeletedVaultDoesNotExist", `No deleted vault had the id ${id} in ${location}.`);
}

/** A deleted vault keeps its name until its purge has ended. */
export function refuseDeletedName(cloud: Cloud, id: string, location: string): void {
  const vault = table(cloud).get(nameOf(id))?.vault;
  const here = deletedId(id, location);
  if (!vault && cloud.operations.running(here).length === 0) return;
  const code = !vault || sameText(deletedId(vault.id, vault.location), here) ? "ConflictError" : "VaultAlreadyExists";
  throw new ArmError(409, code, `A deleted vault has the name '${nameOf(id)}'. Recover or purge it.`);
}

function shown({ vault, deletedAt }: Deleted): Doc {
  const { softDeleteRetentionInDays, enablePurgeProtection } = vault.properties;
  return {
    id: deletedId(vault.id, vault.location),
    name: vault.name,
    type: "Microsoft.KeyVault/deletedVaults",
    properties: {
      vaultId: vault.id,
      location: vault.location,
      tags: vault.tags,
      purgeProtectionEnabled: enablePurgeProtection,
      deletionDate: new Date(deletedAt).toISOString(),
      scheduledPurgeDate: new Date(deletedAt + softDeleteRetentionInDays * DAY_SECONDS * 1000).toISOString(),
    },
  };
}

function deletedAt({ cloud }: Context, { subscription, location, name }: Doc): Deleted {
  const found = table(cloud).get(name);
  const isHere = found?.vault.location === normalLocation(location);
  if (found && isHere && isWithin(found.vault.id, `/subscriptions/${subscription}`)) return found;
  throw new ArmError(404, "ResourceNotFound", `There is no deleted vault '${name}' in ${location}.`);
}

function purge(context: Context, params: Doc): Reply {
  const { cloud } = context;
  const { vault } = deletedAt(context, params);
  if (vault.properties.enablePurgeProtection) {
    throw new ArmError(405, "MethodNotAllowed", `Purge protection keeps '${vault.name}' until its period is over.`);
  }
  undelete(cloud, vault.name);
  purgeItems(cloud, vault);
  const resourceId = deletedId(vault.id, vault.location);
  return cloud.operations.start({ resourceId, kind: "purge", style: { status: 202, poll: "location" } }, context);
}

export const deletedVaultRoutes: Route[] = [
  { method: "GET", path: DELETED, handle: (context, params) => ok(shown(deletedAt(context, params))) },
  { method: "POST", path: `${DELETED}/purge`, handle: purge },
  {
    method: "GET",
    path: `${PROVIDER}/deletedVaults`,
    handle(context, { subscription }): Reply {
      const all = table(context.cloud).values();
      return page(
        context,
        all.filter(({ vault }) => isWithin(vault.id, `/subscriptions/${subscription}`)),
        shown,
      );
    },
  },
];
