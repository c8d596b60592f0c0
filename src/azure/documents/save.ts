import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../azure.ts";
import { mergePatch, objectAt, sameText, textAt } from "./json.ts";
import type { Access, DocumentKind, DocumentRef, Write } from "./kind.ts";
import { hasStatus } from "./read.ts";

const TAGS_API_VERSION = "2023-07-01";

export function saveDocument(kind: DocumentKind, write: Write): Promise<void> {
  const standard = (part: Write): Promise<void> => saveNarrowly(kind, part);
  return kind.save ? kind.save(write, standard) : standard(write);
}

export async function removeDocument(access: Access, { id, kind }: DocumentRef): Promise<void> {
  try {
    if (kind.remove) await kind.remove(access, id);
    else await access.azure.send({ method: "DELETE", path: id, apiVersion: kind.apiVersion, signal: access.signal });
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

/** The whole document, on the condition that it is still as it was read. */
export async function putDocument(kind: DocumentKind, { id, live, next, send }: Write): Promise<void> {
  await send({
    method: "PUT",
    path: id,
    apiVersion: kind.apiVersion,
    body: kind.writable?.(structuredClone(next)) ?? next,
    ...conditionOn(kind, live),
  });
}

function conditionOn(
  kind: DocumentKind,
  live: JsonObject | undefined,
): { ifMatch?: string; headers?: Record<string, string> } {
  if (!kind.conditional) return {};
  return live ? { ifMatch: textAt(live, "etag") || undefined } : { headers: { "if-none-match": "*" } };
}

async function saveNarrowly(kind: DocumentKind, write: Write): Promise<void> {
  const { id, live, next, send } = write;
  if (!live) return putDocument(kind, write);
  const { tags, ...rest } = mergePatch(live, next, [...(kind.whole ?? []), "tags"]);
  const tagsApart = tags !== undefined && !kind.tagsInBody;
  const body = tags === undefined || tagsApart ? rest : { ...rest, tags: tags ?? {} };
  const hasBody = Object.keys(body).length > 0;
  if (kind.update === "put" && (hasBody || !tagsApart)) return putDocument(kind, write);
  if (hasBody) await send({ method: "PATCH", path: id, apiVersion: kind.apiVersion, body, ...conditionOn(kind, live) });
  if (tagsApart) await saveTags(kind, write);
}

/** The Tags API changes single keys, so a tag that somebody adds meanwhile stays. */
async function saveTags(kind: DocumentKind, { id, live, next, send }: Write): Promise<void> {
  const before = objectAt(live, "tags") ?? {};
  const after = objectAt(next, "tags") ?? {};
  const set = Object.entries(after).filter(([name, value]) => !isDeepStrictEqual(before[name], value));
  const dropped = Object.entries(before).filter(([name]) => !Object.hasOwn(after, name));
  const steps = [["Merge", set] as const, ["Delete", dropped] as const];
  // Names ignore case, so one that only changes case must go before it comes back.
  if (dropped.some(([old]) => set.some(([name]) => sameText(name, old)))) steps.reverse();
  try {
    for (const [operation, tags] of steps.filter(([, tags]) => tags.length > 0)) {
      await send({
        method: "PATCH",
        path: `${id}/providers/Microsoft.Resources/tags/default`,
        apiVersion: TAGS_API_VERSION,
        body: { operation, properties: { tags: Object.fromEntries(tags) } },
      });
    }
  } catch (error) {
    // Service roles such as Network Contributor may write the resource but not use the Tags API. A merge can also
    // pass the limit on the number of tags where the finished map would not.
    if (!hasStatus(error, 400, 403)) throw error;
    const body = { tags: after };
    await send({ method: "PATCH", path: id, apiVersion: kind.apiVersion, body, ...conditionOn(kind, live) });
  }
}
