import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Cloud } from "../core/cloud.ts";
import { ArmError } from "../core/errors.ts";
import type { OperationStyle, Resource, ResourceType, Write } from "../core/family.ts";
import { type Doc, isDoc, sameText, withoutNulls } from "../core/json.ts";

/** A Network type states what is its own. Any shared behaviour can be overridden too. */
export type NetworkType = Pick<ResourceType, "type" | "put"> &
  Partial<Omit<ResourceType, "operations">> & { operations?: Partial<ResourceType["operations"]> };

/** What all of Microsoft.Network shares: weak ETags, a PUT that replaces, PATCH for tags, one operation at a time. */
export function networkType(own: NetworkType): ResourceType {
  return {
    etag: "weak",
    whenBusy: (running, { cloud, child }) =>
      child ? parentBusy(running.resourceId, cloud) : anotherOperation(running.resourceId),
    ...own,
    operations: {
      create: { status: 201, poll: "async" },
      update: (next, previous): OperationStyle => ({ status: 200, poll: "async", instant: unchanged(next, previous) }),
      patch: { status: 200 },
      delete: { status: 202, poll: "both" },
      ...own.operations,
    },
    put(write): Doc {
      const doc = own.put(write);
      const resourceGuid = write.previous?.properties.resourceGuid ?? randomUUID();
      return { ...doc, properties: { ...doc.properties, resourceGuid } };
    },
  };
}

/** Network's 400s always carry a list of details, even an empty one. */
export function networkError(code: string, message: string): ArmError {
  return new ArmError(400, code, message, { details: [] });
}

export function anotherOperation(id: string): ArmError {
  return new ArmError(409, "AnotherOperationInProgress", `Another operation on ${id} has not finished.`, {
    details: [],
  });
}

export function parentBusy(id: string, cloud: Cloud): ArmError {
  const details = [{ code: "RetryableErrorDueToAnotherOperation", message: `Another operation is updating ${id}.` }];
  return new ArmError(429, "RetryableError", "Try the request again.", { details, headers: cloud.retryAfter() });
}

/** The entries of one list in a PUT, each with its id and type. `normalise` returns an entry's properties. */
export function childList(
  write: Write,
  parentType: string,
  collection: string,
  normalise: (properties: Doc, entry: { id: string; name: string; previous?: Doc }) => Doc,
): Doc[] {
  const sent: unknown = write.body.properties[collection] ?? [];
  if (!Array.isArray(sent) || !sent.every(isDoc))
    throw networkError("InvalidRequestFormat", `${collection} must be a list of objects.`);
  const seen = new Set<string>();
  const stored: Doc[] = write.previous?.properties[collection] ?? [];
  const storedByName = new Map(stored.map((entry) => [entry.name.toLowerCase(), entry]));
  return sent.map((entry) => {
    const previous = storedByName.get(String(entry.name).toLowerCase());
    const name = checkedName(previous?.name ?? entry.name);
    if (seen.has(name.toLowerCase()))
      throw networkError("DuplicateResourceName", `Two of ${collection} are named ${name}.`);
    seen.add(name.toLowerCase());
    const id = `${write.id}/${collection}/${name}`;
    return {
      name,
      id,
      type: `${parentType}/${collection}`,
      properties: normalise(entry.properties ?? {}, { id, name, previous }),
    };
  });
}

export function checkedName(name: unknown): string {
  if (typeof name === "string" && /^[a-z\d](?:[\w.-]{0,78}\w)?$/i.test(name)) return name;
  throw networkError(
    "InvalidResourceName",
    `${JSON.stringify(name)} is not a valid name: use up to 80 letters, digits and _.-`,
  );
}

/** Checks that `{ id }` points at something, and returns it with the target's own spelling. */
export function reference(cloud: Cloud, sent: Doc, from: string): { id: string } {
  const target = typeof sent.id === "string" ? cloud.get(sent.id) : undefined;
  if (!target) throw networkError("InvalidResourceReference", `${from} refers to ${sent.id}, which does not exist.`);
  return { id: target.id };
}

/** Who points at `id` from resources of one type, as a back-reference list. Azure leaves out an empty one. */
export function usersOf(cloud: Cloud, id: string, type?: string): { id: string }[] | undefined {
  const references = cloud.store.referencesTo(id).filter(({ resource }) => !type || sameText(resource.type, type));
  const holders = [...new Set(references.map(({ holder }) => holder))];
  return holders.length > 0 ? holders.map((holder) => ({ id: holder })) : undefined;
}

export function refuseIfUsed(cloud: Cloud, id: string, code: string): void {
  const users = usersOf(cloud, id);
  if (users)
    throw networkError(code, `${id} cannot be deleted while it is used by ${users.map((user) => user.id).join(", ")}.`);
}

/** A PUT that changes nothing but tags has finished by the time that it is answered. */
function unchanged(next: Resource, previous: Resource | undefined): boolean {
  const settings = (resource?: Resource): unknown =>
    JSON.parse(
      JSON.stringify(withoutNulls(resource?.properties ?? {}), (key, value) =>
        key === "provisioningState" ? undefined : value,
      ),
    );
  return isDeepStrictEqual(settings(next), settings(previous));
}
