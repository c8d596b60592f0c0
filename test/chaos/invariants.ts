import type { Cloud } from "../../src/sandbox/core/cloud.ts";
import type { Outcome } from "../support/runner.ts";
import { find, matches } from "./things.ts";
import type { Declared, Foreign, Witness } from "./witness.ts";

export type Invariant = "converges" | "in-state" | "not-taken-over" | "foreign-kept" | "as-planned" | "no-crash";

export interface Violation {
  invariant: Invariant;
  detail: string;
}

/** One apply, and what surrounded it. */
export interface Run {
  outcome: Outcome;
  witness: Witness;
  /** By the name of the thing: this round's configuration, and the last round's. */
  wanted: Map<string, Declared>;
  earlier: Map<string, Declared>;
  /** The id at each address in state, before and after. */
  idsBefore: Record<string, string>;
  ids: Record<string, string>;
  /** The policy file keeps the foreign entries of guarded lists. */
  keepsGuarded: boolean;
}

const violations = (invariant: Invariant, details: string[]) => details.map((detail) => ({ invariant, detail }));
const isRemoval = (action?: string) => action === "delete" || action === "replace";

/** Azure holds all that is configured, and nothing that was configured earlier or that nobody asked for. */
export function checkAzure(cloud: Cloud, { witness, wanted }: Run, surroundings: string[]): Violation[] {
  const wrong = [...wanted].flatMap(([name, { thing }]) => {
    const held = find(cloud, thing);
    if (held === undefined) return [`${name} is missing`];
    return matches(held, thing.holds)
      ? []
      : [`${name} should hold ${JSON.stringify(thing.holds)}: ${JSON.stringify(held)}`];
  });
  const left = [...witness.history].filter(([name, { thing }]) => !wanted.has(name) && witness.has(thing));
  const known = [...wanted.values()].map(({ thing }) => find(cloud, thing)?.id?.toLowerCase?.());
  const strays = cloud.store
    .all()
    .filter(({ id, type }) => type.split("/").length === 2 && !surroundings.includes(id))
    .filter(({ id, managedBy }) => ![id, managedBy].some((one) => one && known.includes(one.toLowerCase())));
  return violations("converges", [
    ...wrong,
    ...left.map(([name]) => `${name} is still there`),
    ...strays.map(({ id }) => `${id} is in no configuration`),
  ]);
}

export function checkPlanIsEmpty({ exitCode, changes, errors }: Outcome): Violation[] {
  const isEmpty = exitCode === 0 && Object.keys(changes).length === 0;
  return violations("converges", isEmpty ? [] : [`the next plan is not empty: ${JSON.stringify(changes)} ${errors}`]);
}

/** What this run created is in state, and what it left in Azure has not dropped out. */
export function checkState({ witness, wanted, earlier, idsBefore, ids }: Run): Violation[] {
  const isIn = (state: Record<string, string>, { address, thing }: Declared) =>
    Boolean(state[address]?.toLowerCase().startsWith(thing.id.toLowerCase()));
  const missing = [...new Map([...earlier, ...wanted])].filter(([name, declared]) => {
    if (declared.inline || !witness.has(declared.thing) || isIn(ids, declared)) return false;
    return witness.appeared.has(name) || isIn(idsBefore, declared);
  });
  return violations(
    "in-state",
    missing.map(([name, { address }]) => `${name} exists, but ${address} is not in state`),
  );
}

/** Whatever of ours went, if only for a moment, was in the plan as going. */
export function checkPlanned({ outcome: { changes }, witness, wanted, earlier }: Run): Violation[] {
  const unplanned = [...witness.vanished].filter((name) => {
    const [before, now] = [earlier.get(name), wanted.get(name)];
    // A recovery brings back what earlier rounds declared, and the create then corrects it.
    if (!now && witness.appeared.has(name)) return false;
    const leftItsParent = before?.inline && now?.address !== before.address && changes[before.address] === "update";
    const movedInline = now?.inline && now.address !== before?.address;
    return (
      !leftItsParent &&
      !isRemoval(changes[now?.address ?? ""]) &&
      (movedInline || !isRemoval(changes[before?.address ?? ""]))
    );
  });
  return violations(
    "as-planned",
    unplanned.map((name) => `${name} was deleted, and the plan did not show it`),
  );
}

/** The provider wrote over a read that lacked it, and Azure had no way to refuse. */
export const isRace = ({ seen, unconditional }: Foreign) => unconditional && !seen;

/** The foreign entries that went although they should have stayed. */
export function lostEntries({ outcome: { changes, warnings }, witness, keepsGuarded }: Run): Foreign[] {
  return witness.lost.filter(({ address, guarded, marker }) => {
    const announced = guarded && !keepsGuarded && changes[address] === "update" && warnings.includes(marker);
    // Nothing tells an entry that is added just after a recovery from one that came back with it.
    const recovered = changes[address] === "create" && address.startsWith("azurerm_key_vault");
    return !announced && !recovered && !isRemoval(changes[address]);
  });
}

export function checkForeign(run: Run): Violation[] {
  const lost = lostEntries(run).filter((entry) => !isRace(entry));
  return violations(
    "foreign-kept",
    lost.map(({ address, marker }) => `${marker} in ${address} was lost`),
  );
}

/** A fault may fail an apply, but never as a bug in the provider or in the sandbox. */
export function checkErrors({ errors, stderr }: Outcome): Violation[] {
  const crash = /fault in Holdfast|bug in the provider|SandboxFailure|Plugin (did not respond|error)|panic:/i;
  return violations("no-crash", crash.test(errors + stderr) ? [errors + stderr] : []);
}
