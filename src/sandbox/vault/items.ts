import { randomUUID } from "node:crypto";
import type { Reply } from "../core/call.ts";
import type { Cloud } from "../core/cloud.ts";
import { ArmError, badRequest } from "../core/errors.ts";
import type { Context, Resource } from "../core/family.ts";
import { type Doc, mergePatch, pick, sameText, withoutNulls } from "../core/json.ts";
import { page } from "../core/paging.ts";
import type { Table } from "../core/store.ts";

export const DAY_SECONDS = 86_400;
const MOST_TAGS = 15;

/** One key or secret of one vault, which need not exist. */
export interface Address {
  cloud: Cloud;
  vault: Resource;
  collection: "keys" | "secrets";
  name: string;
}

export interface Item {
  url: string;
  /** Oldest first, as a GET shows them, and each with its `id`. */
  versions: Doc[];
  rotationPolicy?: Doc;
  deletedDate?: number;
}

/** A data-plane error names its real cause in an inner error. */
export class VaultError extends ArmError {
  constructor(
    status: number,
    code: string,
    readonly inner: string,
    text: string,
  ) {
    super(status, code, text);
  }

  override get error(): Doc {
    return { ...super.error, innererror: { code: this.inner } };
  }
}

export function unixNow(): number {
  return Math.floor(Date.now() / 1000);
}

function table(cloud: Cloud): Table<Item> {
  return cloud.store.table("vault-items");
}

function urlOf({ vault, collection, name }: Address): string {
  return `${vault.properties.vaultUri}${collection}/${name}`;
}

function isBusy(address: Address): boolean {
  return address.cloud.operations.running(urlOf(address)).length > 0;
}

function missing({ collection, name }: Address): ArmError {
  const code = collection === "keys" ? "KeyNotFound" : "SecretNotFound";
  return new ArmError(404, code, `This vault has no such entry in its ${collection}: ${name}.`);
}

function refuseIfBusy(address: Address): void {
  if (!isBusy(address)) return;
  const doing = table(address.cloud).get(urlOf(address))?.deletedDate ? "Deleted" : "Recovered";
  // Clients match these words.
  const message = `${address.name} is currently being ${doing.toLowerCase()}.`;
  throw new VaultError(409, "Conflict", `ObjectIsBeing${doing}`, message);
}

/** While a delete or a recovery runs, the item is neither among the live nor among the deleted. */
export function itemAt(address: Address, deleted = false): Item {
  const item = table(address.cloud).get(urlOf(address));
  if (!item || Boolean(item.deletedDate) !== deleted || isBusy(address)) throw missing(address);
  return item;
}

export function saveItem(cloud: Cloud, item: Item): void {
  table(cloud).set(item.url, item);
}

export function itemsIn(cloud: Cloud, vault: Resource, collection = ""): Item[] {
  const all = table(cloud).values();
  return all.filter(({ url }) => url.startsWith(vault.properties.vaultUri + collection));
}

export function purgeItems(cloud: Cloud, vault: Resource): void {
  for (const { url } of itemsIn(cloud, vault)) table(cloud).delete(url);
}

/** Without a version, the newest. */
export function versionAt(address: Address, version?: string): Doc {
  const { url, versions } = itemAt(address);
  const found = version ? versions.find(({ id }) => sameText(id, `${url}/${version}`)) : versions.at(-1);
  if (!found) throw missing(address);
  return found;
}

/** A key has its id inside its key material. */
export function bundle({ id, key, ...rest }: Doc): Doc {
  return key ? { key: { kid: id, ...key }, ...rest } : { id, ...rest };
}

function settings({ attributes, tags }: Doc, before: Doc): Doc {
  if (Object.keys(tags ?? {}).length > MOST_TAGS) throw badRequest("BadParameter", `At most ${MOST_TAGS} tags.`);
  const merged = mergePatch(before.attributes, { ...pick(attributes, ["enabled", "nbf", "exp"]), updated: unixNow() });
  if (merged.nbf > merged.exp) throw badRequest("BadParameter", "nbf must not be later than exp.");
  return { attributes: merged, tags: tags ?? before.tags };
}

export function addVersion(address: Address, sent: Doc, own: Doc): Doc {
  const { cloud, vault, name } = address;
  if (!/^[a-z\d-]{1,127}$/i.test(name)) throw badRequest("BadParameter", `'${name}' is not a valid name.`);
  refuseIfBusy(address);
  const item = table(cloud).get(urlOf(address)) ?? { url: urlOf(address), versions: [] };
  if (item.deletedDate) {
    const message = `${name} is deleted, and keeps its name until it is recovered or purged.`;
    throw new VaultError(409, "Conflict", "ObjectIsDeletedButRecoverable", message);
  }
  const { softDeleteRetentionInDays: recoverableDays, enablePurgeProtection } = vault.properties;
  const recoveryLevel = `${recoverableDays < 90 ? "Customized" : ""}Recoverable${enablePurgeProtection ? "" : "+Purgeable"}`;
  const attributes = { enabled: true, created: unixNow(), recoveryLevel, recoverableDays, ...own.attributes };
  const id = `${item.url}/${randomUUID().replaceAll("-", "")}`;
  const version = withoutNulls({ id, ...own, ...settings(sent, { attributes }) });
  saveItem(cloud, { ...item, versions: [...item.versions, version] });
  return bundle(version);
}

export function changeVersion(address: Address, version: Doc, sent: Doc, own: Doc): Doc {
  Object.assign(version, settings(sent, version), withoutNulls(own));
  saveItem(address.cloud, itemAt(address));
  return withoutValue(version);
}

export function withoutValue(version: Doc = {}): Doc {
  return bundle({ ...version, value: undefined });
}

export function deletedBundle(address: Address, { url, versions, deletedDate = 0 }: Item): Doc {
  return {
    recoveryId: url.replace(/\/(keys|secrets)\//, "/deleted$1/"),
    deletedDate,
    scheduledPurgeDate: deletedDate + address.vault.properties.softDeleteRetentionInDays * DAY_SECONDS,
    ...withoutValue(versions.at(-1)),
  };
}

/** Deletes an item, or recovers it. Either is answered at once, and takes `operationMs`. */
export function moveItem(address: Address, context: Context, deletedDate: number | undefined): Item {
  if (!deletedDate) refuseIfBusy(address);
  const item = { ...itemAt(address, !deletedDate), deletedDate };
  saveItem(address.cloud, item);
  const style = { status: 200, poll: "resource" } as const;
  address.cloud.operations.start({ resourceId: item.url, kind: "move", style }, context);
  return item;
}

export function purgeItem(address: Address): Reply {
  refuseIfBusy(address);
  const { url } = itemAt(address, true);
  if (address.vault.properties.enablePurgeProtection) {
    throw new ArmError(403, "Forbidden", "This vault has purge protection, so nothing in it can be purged.");
  }
  table(address.cloud).delete(url);
  return { status: 204 };
}

/** Lists hold neither values nor key material. */
export function listed(address: Address, context: Context, entries: Doc[]): Reply {
  const idName = address.collection === "keys" ? "kid" : "id";
  const shown = entries.map((one) => ({ [idName]: one.id, ...pick(one, ["attributes", "tags", "contentType"]) }));
  return page(context, shown);
}
