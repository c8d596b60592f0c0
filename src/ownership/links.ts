import { isDeepStrictEqual } from "node:util";
import type { ObjectValue } from "../protocol/value.ts";
import { allEntries, entryAddress, entryShapes, type PlacedEntry } from "./entries.ts";
import type { Plan, PlanInput } from "./plan.ts";
import type { Shapes } from "./shape.ts";
import { objectOf } from "./values.ts";

/** One entry names another of the same resource, as a listener names its port. */
export interface Link {
  from: PlacedEntry;
  /** The field of `from` that holds the name. */
  field: string;
  name: string;
  /** The top-level field that the name is looked up in. */
  target: string;
  /** The address that the named entry has, or would have. */
  address: string;
}

/** The links whose names are known. */
export function* linksIn(shapes: Shapes, object: ObjectValue): Generator<Link> {
  for (const from of allEntries(shapes, object)) {
    for (const [field, { refers: target }] of Object.entries(entryShapes(from.shape) ?? {})) {
      if (target === undefined) continue;
      for (const name of [objectOf(from.entry.value)[field]].flat()) {
        if (typeof name !== "string" || name === "") continue;
        yield { from, field, name, target, address: entryAddress(target, name.normalize("NFC").toLowerCase()) };
      }
    }
  }
}

/**
 * The links to entries that a plan removes although Azure would refuse that, where one end is another writer's. A
 * configuration that drops an entry of its own and still names it is a mistake, and is left to be reported.
 */
export function stillNamed({ shapes, config, prior, policy }: PlanInput, { planned, findings }: Plan): Link[] {
  const removed = new Map(
    findings.flatMap((finding) =>
      finding.kind === "undeclared" && finding.action === "remove" && finding.reason !== "policy"
        ? [[finding.place.address, finding.reason]]
        : [],
    ),
  );
  if (removed.size === 0) return [];
  // Under `ignore_changes`, the configuration is a copy of the state.
  const governed = Object.entries(config).filter(
    ([name, value]) => !policy.handsOver(name) && !isDeepStrictEqual(value, prior?.[name]),
  );
  const ours = new Set(Array.from(allEntries(shapes, Object.fromEntries(governed)), ({ place }) => place.address));
  return [...linksIn(shapes, planned)].filter(
    ({ address, from }) =>
      removed.has(address) && (removed.get(address) === "foreign" || !ours.has(from.place.address)),
  );
}

export function titleOf({ place, entry }: PlacedEntry): string {
  return `${place.field} ${JSON.stringify(entry.label)}`;
}
