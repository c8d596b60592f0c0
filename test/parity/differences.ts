import { isMatch } from "matcher";
import type { ValueType } from "../../src/protocol/schema.ts";
import type { ParityCase } from "./case.ts";

/** Every leaf of some documents, by its place. */
export type Leaves = Map<string, unknown>;

export interface Difference {
  at: string;
  official: unknown;
  holdfast: unknown;
}

const RANDOM =
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-z])[0-9a-f]{32}\b|\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)/gi;

/** Blanks the GUIDs, versions and times that Azure made up, which are those that the given text does not hold. */
export function blankRandom<T>(value: T, given: string): T {
  const known = given.toLowerCase();
  const blank = (match: string) => (known.includes(match.toLowerCase()) ? match : "<random>");
  return JSON.parse(JSON.stringify(value).replace(RANDOM, blank));
}

/**
 * Order counts only in a list that the schema calls a list. Elements are told apart by name where they have one, so
 * that one more element, or another order, is one difference.
 */
export function addLeaves(leaves: Leaves, at: string, value: unknown, type?: ValueType) {
  if (typeof value !== "object" || isNothing(value)) {
    leaves.set(at, value);
  } else if (!Array.isArray(value)) {
    for (const [key, member] of Object.entries(value as object)) {
      const memberType = type?.[0] === "object" ? type[1][key] : undefined;
      addLeaves(leaves, at.endsWith(" ") ? at + key : `${at}.${key}`, member, memberType);
    }
  } else {
    const isList = type?.[0] === "list";
    const ordered = isList ? value : value.toSorted((a, b) => canonical(a).localeCompare(canonical(b)));
    if (value.every((element) => typeof element !== "object")) return void leaves.set(at, ordered);
    const names = ordered.map((element) => element?.name);
    const byName = names.every(Boolean) && new Set(names).size === names.length;
    if (byName && isList && names.length > 1) leaves.set(`${at}(order)`, names);
    const elementType = Array.isArray(type) ? (type[1] as ValueType) : undefined;
    for (const [index, element] of ordered.entries()) {
      addLeaves(leaves, `${at}[${byName ? element.name : index}]`, element, elementType);
    }
  }
}

function canonical(value: unknown): string {
  const leaves: Leaves = new Map();
  addLeaves(leaves, "", value);
  return JSON.stringify([...leaves].filter(([, leaf]) => !isNothing(leaf)).sort());
}

/** To Resource Manager, null, `""`, `[]`, `{}` and no member at all are the same. */
export function isNothing(leaf: unknown): boolean {
  return leaf === undefined || leaf === null || leaf === "" || (typeof leaf === "object" && !Object.keys(leaf).length);
}

export function differencesBetween(official: Leaves, holdfast: Leaves): Difference[] {
  const [theirs, ours] = [containers(official), containers(holdfast)];
  const found = new Map<string, Difference>();
  for (const at of new Set([...official.keys(), ...holdfast.keys()])) {
    const [left, right] = [official.get(at), holdfast.get(at)];
    if (JSON.stringify(left) === JSON.stringify(right)) continue;
    // The official provider has null or the zero value by accident of history, and we always have the zero value.
    if (left === null && (isNothing(right) || !right)) continue;
    // After an import we have null, so that generated configuration does not set what is empty.
    if (at.startsWith("import state") && right === null && (isNothing(left) || !left)) continue;
    // One side is empty here, and the members of the other are differences of their own.
    if (theirs.has(at) !== ours.has(at) && isNothing(left) && isNothing(right)) continue;

    const element = prefixes(at).find((prefix) => /[\] ]$/.test(prefix) && theirs.has(prefix) !== ours.has(prefix));
    const presence = (side: Set<string>) => (side.has(String(element)) ? "present" : undefined);
    const difference = element
      ? { at: element.trimEnd(), official: presence(theirs), holdfast: presence(ours) }
      : { at, official: left, holdfast: right };
    found.set(difference.at, difference);
  }
  return [...found.values()];
}

/** The places that hold the given one: its document, which ends in a space, and each member down from there. */
function prefixes(at: string): string[] {
  const start = /^.*? (azure|state) \S+ /.exec(at)?.[0].length ?? at.length;
  const steps = [...at.slice(start).matchAll(/[.[]/g)].map(({ index }) => at.slice(0, start + index));
  return start < at.length ? [at.slice(0, start), ...steps] : [];
}

function containers(leaves: Leaves): Set<string> {
  return new Set([...leaves.keys()].flatMap(prefixes));
}

/** What is wrong with a case's run, one line each. Nothing, if the differences found are the ones listed. */
export function judge(found: Difference[], { differences = [], random = [] }: Omit<ParityCase, "steps">): string[] {
  const matches = (at: string, patterns: string | string[]) => isMatch(at, patterns, { caseSensitive: true });
  const isRandom = ({ at, official, holdfast }: Difference) =>
    Boolean(official && holdfast) && typeof official === typeof holdfast && matches(at, random);
  const real = found.filter((difference) => !isRandom(difference));
  const listed = differences.flatMap(({ at }) => at);
  const show = (value: unknown) => JSON.stringify(value) ?? "nothing";
  return [
    ...real
      .filter(({ at }) => !matches(at, listed))
      .map(({ at, official, holdfast }) => `${at}: official ${show(official)}, holdfast ${show(holdfast)}`),
    ...listed
      .filter((pattern) => !real.some(({ at }) => matches(at, pattern)))
      .map((pattern) => `${pattern}: listed as a difference, but there is none`),
  ];
}
