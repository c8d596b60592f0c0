import { type ObjectValue, UNKNOWN, type Value } from "../protocol/value.ts";
import { byKey, collectionOf, entryPlace, entryShapes, fieldPlace, inOrderOf, type Place, ROOT } from "./entries.ts";
import type { Collection, Entry, Shape, Shapes } from "./shape.ts";
import { equivalent, equivalentItems, isBlank, mapFields, objectOf } from "./values.ts";

export interface Delta {
  shapes: Shapes;
  /** Null for a create. */
  prior: ObjectValue | null;
  planned: ObjectValue;
  /** An entry or value that stays although the plan drops it, because a sibling manages it. */
  spares?: (address: string) => boolean;
}

/** What Azure should hold: what it holds now, changed only where the plan differs from the prior state. */
export function layOver(delta: Delta, live: ObjectValue): ObjectValue {
  return layObject(delta, delta.shapes, delta.prior ?? undefined, delta.planned, live, ROOT);
}

function layObject(
  delta: Delta,
  shapes: Shapes,
  prior: ObjectValue | undefined,
  planned: ObjectValue,
  live: ObjectValue,
  parent: Place,
): ObjectValue {
  return mapFields(shapes, (shape, name) => {
    const now = live[name] ?? null;
    const wanted = planned[name] ?? null;
    if (shape.readOnly || wanted === UNKNOWN || (prior && equivalent(shape, prior[name], wanted))) return now;
    const collection = collectionOf(shape);
    const place = fieldPlace(parent, name);
    // An inline subnet that says nothing of its security group must not take an association's away.
    if (!collection) return shape.standalone && isBlank(wanted) && delta.spares?.(place.address) ? now : wanted;
    return layEntries(delta, shape, collection, [prior?.[name] ?? null, wanted, now], place);
  });
}

function layEntries(
  delta: Delta,
  shape: Shape,
  collection: Collection,
  values: [Value, Value, Value],
  field: Place,
): Value {
  const [before, planned, live] = values.map(collection.split) as [Entry[], Entry[], Entry[]];
  const [priorByKey, plannedByKey, result] = [byKey(before), byKey(planned), byKey(live)];
  const inner = entryShapes(shape);

  for (const { key } of before) {
    if (!plannedByKey.has(key) && !delta.spares?.(entryPlace(field, shape, key).address)) result.delete(key);
  }
  for (const entry of planned) {
    const old = priorByKey.get(entry.key);
    const now = result.get(entry.key);
    const same = inner ? equivalentItems(shape, old?.value ?? null, entry.value) : old?.value === entry.value;
    if (old && same && (inner || old.label === entry.label)) continue;
    const place = entryPlace(field, shape, entry.key);
    // An entry that moves in from a resource of its own is shown as new, so it keeps nothing that the plan lacks.
    const base = old ?? (delta.prior && shape.standalone && shape.key ? now : undefined);
    const value =
      inner && now
        ? layObject(delta, inner, base && objectOf(base.value), objectOf(entry.value), objectOf(now.value), place)
        : entry.value;
    result.set(entry.key, { ...entry, value });
  }
  const entries = [...result.values()];
  // The official provider reads a list in Azure's order, and would plan to put it back into the configured one.
  const inPlannedOrder = shape.ordered || (shape.key && shape.kind === "list" && !shape.unordered);
  return collection.join(inPlannedOrder ? inOrderOf(planned, entries) : entries);
}
