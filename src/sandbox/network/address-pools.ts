import type { Write } from "../core/family.ts";
import { type Doc, sameText } from "../core/json.ts";
import { networkError, reference } from "./network-type.ts";
import { freeBlock, type Range, rangeOf } from "./ranges.ts";

/** The ranges that address pools gave to an address space or a subnet. */
export function allocatedPrefixes(allocations: Doc[] | undefined): string[] {
  return (allocations ?? []).flatMap((allocation) => allocation.allocatedAddressPrefixes ?? []);
}

/**
 * Fills in `ipamPoolPrefixAllocations`. An allocation keeps the ranges that it has, and gains one when it grows.
 * `room` says where a pool's ranges may lie, and which addresses others hold.
 */
export function allocate(
  { cloud }: Write,
  from: string,
  lists: { sent?: Doc[]; previous?: Doc[] },
  room: (poolId: string) => { space: string[]; taken: string[] },
): Doc[] | undefined {
  if (!lists.sent?.length) return undefined;
  const ranges = (texts: string[]): Range[] => texts.map((text) => rangeOf(text, from));
  return lists.sent.map((sent) => {
    const pool = reference(cloud, sent.pool ?? {}, from);
    const { numberOfIpAddresses } = sent;
    if (!/^[1-9]\d*$/.test(numberOfIpAddresses))
      throw networkError("InvalidRequestFormat", `${from} needs a numberOfIpAddresses for ${pool.id}.`);
    const held = allocatedPrefixes(lists.previous?.filter((entry) => sameText(entry.pool.id, pool.id)));
    const lacking = ranges(held).reduce(
      (left, { first, last }) => left - (last - first + 1n),
      BigInt(numberOfIpAddresses),
    );
    if (lacking <= 0n) return { pool, numberOfIpAddresses, allocatedAddressPrefixes: held };
    const { space, taken } = room(pool.id);
    const block = freeBlock(ranges(space), ranges([...taken, ...held]), lacking);
    if (!block) throw networkError("IpamPoolHasInsufficientSpace", `${pool.id} has no room for ${from}.`);
    return { pool, numberOfIpAddresses, allocatedAddressPrefixes: [...held, block] };
  });
}
