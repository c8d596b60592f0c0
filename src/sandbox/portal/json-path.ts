import { SandboxError } from "../core/errors.ts";
import { type Doc, isDoc, keyOf, sameText } from "../core/json.ts";

/** The object or list that holds the end of a path, and the key in it. */
interface Place {
  holder: Doc;
  key: string;
}

export function setPath(doc: Doc, path: string, text: string): void {
  const { holder, key } = locate(doc, path, true);
  holder[key] = holder === doc.tags ? text : parseValue(text, holder[key]);
}

export function appendPath(doc: Doc, path: string, text: string): void {
  const { holder, key } = locate(doc, path, true);
  holder[key] ??= [];
  if (!Array.isArray(holder[key])) throw new SandboxError(`${path} is not a list, so nothing can be appended to it.`);
  holder[key].push(parseValue(text, holder[key][0]));
}

export function unsetPath(doc: Doc, path: string): void {
  const { holder, key } = locate(doc, path, false);
  if (Array.isArray(holder)) holder.splice(Number(key), 1);
  else delete holder[key];
}

/** JSON where it parses, and otherwise text. Where text stands now, `22` stays text, as a port range must. */
function parseValue(text: string, current: unknown): unknown {
  if (typeof current === "string" && !/^["[{]/.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch (error) {
    if (/^[[{]/.test(text)) throw new SandboxError(`${text} is not valid JSON: ${(error as Error).message}`);
    return text;
  }
}

/** Follows a path such as `properties.securityRules[ssh].properties.access` or `tags[a.b]`. */
function locate(doc: Doc, path: string, create: boolean): Place {
  const steps = [...path.matchAll(/\[([^\]]+)\]|[^.[\]]+/g)].map(([whole, bracketed]) => bracketed ?? whole);
  if (steps.length === 0 || steps.some((step) => step in Object.prototype))
    throw new SandboxError(`"${path}" is not a path.`);
  let place: Place = { holder: { doc }, key: "doc" };
  for (const step of steps) {
    place.holder[place.key] ??= {};
    const holder = place.holder[place.key];
    if (typeof holder !== "object")
      throw new SandboxError(`In ${path}, "${place.key}" is a plain value and has no "${step}".`);
    const key = Array.isArray(holder) ? indexIn(holder, step) : (keyOf(holder, step) ?? (create ? step : undefined));
    if (key === undefined) throw new SandboxError(`In ${path}, there is no "${step}".`);
    place = { holder, key };
  }
  return place;
}

/** A list entry goes by its name, its value or its position. */
function indexIn(list: unknown[], step: string): string | undefined {
  const index = list.findIndex((entry) => sameText(isDoc(entry) ? (entry.name ?? entry.value) : entry, step));
  if (index >= 0) return String(index);
  return /^\d+$/.test(step) && Number(step) < list.length ? step : undefined;
}
