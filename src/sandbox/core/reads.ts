import type { Reply } from "./call.ts";
import { ArmError } from "./errors.ts";
import type { ChildName, Context, Resource } from "./family.ts";
import { type Doc, named, withoutNulls } from "./json.ts";
import { page } from "./paging.ts";
import { childOf, existing, type Target } from "./target.ts";

/** A copy of the document as a GET shows it. */
export function viewOf(stored: Resource, context: Context): Resource {
  const type = context.cloud.typeOf(stored);
  const copy: Resource = withoutNulls({ ...stored, hidden: undefined });
  for (const collection of Object.keys(type.children ?? {})) {
    for (const entry of copy.properties[collection] ?? []) if (copy.etag) entry.etag = copy.etag;
  }
  type.view?.(copy, { ...context, stored });
  return copy;
}

export function childIn(parent: Resource, { collection, name }: ChildName): Doc {
  const child = named(parent.properties[collection], name);
  if (!child) throw new ArmError(404, "NotFound", `There is no ${parent.id}/${collection}/${name}.`, { details: [] });
  return child;
}

export function read(target: Target, context: Context): Reply {
  const view = viewOf(existing(context.cloud, target), context);
  const child = childOf(target);
  return { status: 200, headers: view.etag ? { etag: view.etag } : {}, body: child ? childIn(view, child) : view };
}

export function list({ type, id }: Target, context: Context): Reply {
  const resources = context.cloud.store.all({ type: type.type, within: id });
  return page(context, resources, (resource) => viewOf(resource, context));
}

export function listChildren(target: Target, collection: string, context: Context): Reply {
  return page(context, viewOf(existing(context.cloud, target), context).properties[collection] ?? []);
}
