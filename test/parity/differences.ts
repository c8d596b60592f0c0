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
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{32}\b|\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)/gi;

/** Blanks the GUIDs, versions and times that Azure made up, which are those that the given text does not hold. */
export function blankRandom<T>(value: T, given: string): T {
  const known = given.toLowerCase();
  const blank = (match: string) => (known.includes(match.toLowerCase()) ? match : "<random>");
  return JSON.parse(JSON.stringify(value).replace(RANDOM, blank));
}

/**
 * Order counts only in a list that the schema calls a list. Other elements are told apart by name where they have
 * one, so that one more element is one difference.
 */
export function addLeaves(leaves: Leaves, at: string, value: unknown, type?: ValueType) {
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0) {
    leaves.set(at, value);
  } else if (!Array.isArray(value)) {
    for (const [key, member] of Object.entries(value)) {
      addLeaves(
        leaves,
        at.endsWith(" ") ? at + key : `${at}.${key}`,
        member,
        type?.[0] === "object" ? type[1][key] : undefined,
      );
    }
  } else {
    const ordered = type?.[0] === "list" ? value : value.toSorted((a, b) => canonical(a).localeCompare(canonical(b)));
    const names = new Set(value.map((element) => element?.name || undefined));
    const byName = type?.[0] !== "list" && !names.has(undefined) && names.size === value.length;
    const elementType = Array.isArray(type) ? (type[1] as ValueType) : undefined;
    ordered.forEach((element, index) => {
      addLeaves(leaves, `${at}[${byName ? element.name : index}]`, element, elementType);
    });
  }
}

function canonical(value: unknown): string {
  const leaves: Leaves = new Map();
  addLeaves(leaves, "", value);
  return JSON.stringify([...leaves].filter(([, leaf]) => !isNothing(leaf)).sort());
}

/** To Resource Manager, null, `[]`, `{}` and no member at all are the same. */
export function isNothing(leaf: unknown): boolean {
  return leaf === undefined || typeof leaf === "object";
}

export function differencesBetween(official: Leaves, holdfast: Leaves): Difference[] {
  return [...new Set([...official.keys(), ...holdfast.keys()])]
    .map((at) => ({ at, official: official.get(at), holdfast: holdfast.get(at) }))
    .filter((pair) => JSON.stringify(pair.official) !== JSON.stringify(pair.holdfast));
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
