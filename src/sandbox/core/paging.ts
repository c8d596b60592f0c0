import { ok, type Reply, urlFor } from "./call.ts";
import { badRequest } from "./errors.ts";
import type { Context } from "./family.ts";

/** One page of a list, with a `nextLink` if more follow. `show` runs only for the entries on the page. */
export function page<T>({ cloud, call }: Context, entries: T[], show: (entry: T) => unknown = (entry) => entry): Reply {
  const start = Number(call.query.get("$skiptoken") ?? 0);
  if (!Number.isInteger(start) || start < 0) throw badRequest("InvalidSkipToken", "$skiptoken is not from a nextLink.");
  const top = Number(call.query.get("$top"));
  const end = start + Math.min(top >= 1 ? top : Number.POSITIVE_INFINITY, cloud.settings.pageSize);
  const value = entries.slice(start, end).map(show);
  if (end >= entries.length) return ok({ value });
  const query = new URLSearchParams(call.query);
  query.set("$skiptoken", String(end));
  return ok({ value, nextLink: urlFor(call, call.path, query) });
}
