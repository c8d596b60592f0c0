/** A JSON object as a client sent it or as Azure holds it. Its shape is checked where it is read. */
// biome-ignore lint/suspicious/noExplicitAny: ARM documents are open-ended, and fields that we do not know must survive
export type Doc = Record<string, any>;

export function isDoc(value: unknown): value is Doc {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** ARM compares ids, names and enums without case. */
export function sameText(a: unknown, b: unknown): boolean {
  return typeof a === "string" && typeof b === "string" && a.toLowerCase() === b.toLowerCase();
}

/** The key of `map` that equals `name` without case. */
export function keyOf(map: object | undefined, name: string): string | undefined {
  return Object.keys(map ?? {}).find((key) => sameText(key, name));
}

export function named(list: Doc[] | undefined, name: string): Doc | undefined {
  return list?.find((entry) => sameText(entry.name, name));
}

/** A deep copy without the keys that are null or undefined. */
export function withoutNulls<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutNulls) as T;
  if (!isDoc(value)) return value;
  const kept = Object.entries(value).filter(([, entry]) => entry != null);
  return Object.fromEntries(kept.map(([key, entry]) => [key, withoutNulls(entry)])) as T;
}

/** JSON merge patch as ARM applies it: keys match without case, null removes, and arrays are replaced whole. */
export function mergePatch(target: Doc | undefined, patch: Doc): Doc {
  const merged = new Map(Object.entries(target ?? {}));
  for (const [name, value] of Object.entries(patch)) {
    const key = keyOf(target, name) ?? name;
    const before = merged.get(key);
    if (value === null) merged.delete(key);
    else merged.set(key, isDoc(value) ? mergePatch(isDoc(before) ? before : {}, value) : value);
  }
  return Object.fromEntries(merged);
}

export function pick(doc: Doc | undefined, keys: readonly string[]): Doc {
  return Object.fromEntries(Object.entries(doc ?? {}).filter(([key]) => keys.includes(key)));
}

export function omit(doc: Doc | undefined, keys: readonly string[]): Doc {
  return Object.fromEntries(Object.entries(doc ?? {}).filter(([key]) => !keys.includes(key)));
}
