import { isDeepStrictEqual } from "node:util";
import type { Json, JsonObject } from "../azure.ts";

export function isJsonObject(json: unknown): json is JsonObject {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}

function step(json: Json | undefined, name: string): Json | undefined {
  if (Array.isArray(json)) return json[Number(name)];
  return isJsonObject(json) && Object.hasOwn(json, name) ? json[name] : undefined;
}

/** The value at a dotted path, in which a number indexes a list. The empty path is the value itself. */
export function valueAt(json: Json | undefined, path: string): Json | undefined {
  return path === "" ? json : path.split(".").reduce(step, json);
}

export function textAt(json: Json | undefined, path: string): string {
  const value = valueAt(json, path);
  return typeof value === "string" ? value : "";
}

export function objectAt(json: Json | undefined, path: string): JsonObject | undefined {
  const value = valueAt(json, path);
  return isJsonObject(value) ? value : undefined;
}

export function listAt(json: Json | undefined, path: string): Json[] {
  const value = valueAt(json, path);
  return Array.isArray(value) ? value : [];
}

export function objectsAt(json: Json | undefined, path: string): JsonObject[] {
  return listAt(json, path).filter(isJsonObject);
}

/** Sets the value at a path, making what is missing on the way. Undefined removes it. */
export function setAt(json: JsonObject, path: string, value: Json | undefined): void {
  const names = path.split(".");
  let holder: JsonObject | Json[] = json;
  for (const [index, name] of names.entries()) {
    const slots = holder as JsonObject;
    if (index === names.length - 1) {
      if (value !== undefined) slots[name] = value;
      else if (Array.isArray(holder)) holder.splice(Number(name), 1);
      else delete slots[name];
      return;
    }
    let inner = step(holder, name);
    if (typeof inner !== "object" || inner === null) {
      if (value === undefined) return;
      inner = /^\d+$/.test(names[index + 1] ?? "") ? [] : {};
      slots[name] = inner;
    }
    holder = inner;
  }
}

export function sameText(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}

/** The JSON merge patch that turns `live` into `next`. A change under one of the `whole` paths sends all of it. */
export function mergePatch(live: JsonObject, next: JsonObject, whole: readonly string[] = [], prefix = ""): JsonObject {
  const patch: JsonObject = {};
  for (const name of new Set([...Object.keys(live), ...Object.keys(next)])) {
    const before = live[name];
    const after = next[name];
    if (isDeepStrictEqual(before ?? null, after ?? null)) continue;
    const isPartial = isJsonObject(before) && isJsonObject(after) && !whole.includes(prefix + name);
    patch[name] = isPartial ? mergePatch(before, after, whole, `${prefix}${name}.`) : (after ?? null);
  }
  return patch;
}
