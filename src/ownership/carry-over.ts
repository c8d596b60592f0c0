import { type ObjectValue, UNKNOWN, type Value } from "../protocol/value.ts";
import { byKey, collectionOf, inOrderOf } from "./entries.ts";
import { emptyValue, type Shape, type Shapes } from "./shape.ts";
import { blocksOf, equivalent, equivalentItems, itemsOf, mapFields, objectOf } from "./values.ts";

/**
 * Completes what Azure said from what state has. A field that `live` lacks is one on which Azure is silent, and keeps
 * its prior value. What has not changed keeps its prior spelling and order, so that it shows no difference.
 */
export function carryOver(shapes: Shapes, live: ObjectValue, prior: ObjectValue): ObjectValue {
  return mapFields(shapes, (shape, name) => carryValue(shape, live[name], prior[name]));
}

function carryValue(shape: Shape, live: Value | undefined, prior: Value | undefined): Value {
  // After a create `prior` is the plan, and what Azure was to choose but does not mention is empty.
  if (live === undefined) return (prior === UNKNOWN ? null : prior) ?? shape.default ?? emptyValue(shape);
  if (shape.fields) return carryBlocks(shape, shape.fields, live, prior ?? null);
  if (prior !== undefined && prior !== null && equivalent(shape, prior, live)) return prior;
  const collection = collectionOf(shape);
  if (!collection) return live ?? emptyValue(shape);
  const before = collection.split(prior ?? null);
  const known = byKey(before);
  const entries = collection.split(live).map((entry) => {
    const old = known.get(entry.key);
    if (!old) return entry;
    return equivalentItems(shape, old.value, entry.value) ? old : { ...entry, label: old.label };
  });
  return collection.join(inOrderOf(before, entries));
}

function carryBlocks(shape: Shape, fields: Shapes, live: Value, prior: Value): Value {
  const collection = shape.key && collectionOf({ ...shape, readOnly: false });
  if (collection) {
    const before = collection.split(prior);
    const known = byKey(before);
    const entries = collection.split(live).map((entry) => ({
      ...entry,
      value: carryOver(fields, objectOf(entry.value), objectOf(known.get(entry.key)?.value)),
    }));
    return collection.join(shape.ordered ? entries : inOrderOf(before, entries));
  }
  return blocksOf(live).map((block, index) => {
    if (shape.kind === "list") return carryOver(fields, block, objectOf(itemsOf(prior)[index]));
    const twin = blocksOf(prior).find((old) => equivalentItems(shape, old, carryOver(fields, block, old)));
    return carryOver(fields, block, twin ?? {});
  });
}
