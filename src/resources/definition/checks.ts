import type { Check } from "./field.ts";
import { idPattern } from "./ids.ts";

export const notBlank: Check = (value) => (String(value).trim() === "" ? "must not be empty" : undefined);

export function between(least: number, most: number): Check {
  return (value) => (Number(value) >= least && Number(value) <= most ? undefined : `must be from ${least} to ${most}`);
}

export function atLeast(least: number): Check {
  return (value) => (Number(value) >= least ? undefined : `must be at least ${least}`);
}

export function among(...allowed: number[]): Check {
  return (value) => (allowed.includes(Number(value)) ? undefined : `must be one of ${allowed.join(", ")}`);
}

export function lengthBetween(least: number, most: number): Check {
  return (value) => {
    const { length } = String(value);
    return length >= least && length <= most ? undefined : `must have ${least} to ${most} characters`;
  };
}

/** `must` completes the sentence "name must ...". */
export function matches(pattern: RegExp, must: string): Check {
  return (value) => (pattern.test(String(value)) ? undefined : `must ${must}`);
}

export const uuid: Check = matches(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i, "be a UUID");

export const anyResourceId: Check = matches(/^\/subscriptions\/[^/]+(\/[^/]+\/[^/]+)*\/?$/i, "be an Azure resource id");

export function idLike(pattern: string): Check {
  const { parse } = idPattern(pattern);
  return (value) => (parse(String(value)) ? undefined : `must be an id of the form ${pattern}`);
}

export function emptyOr(check: Check): Check {
  return (value) => (value === "" ? undefined : check(value));
}
