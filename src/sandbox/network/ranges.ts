import ipaddr from "ipaddr.js";
import { networkError } from "./network-type.ts";

/** A block of addresses as numbers, both ends included. */
export interface Range {
  version: "IPv4" | "IPv6";
  first: bigint;
  last: bigint;
}

const BITS = { IPv4: 32, IPv6: 128 };

export function isAddress(text: unknown): text is string {
  return typeof text === "string" && (ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text));
}

export function isCidr(text: unknown): text is string {
  return typeof text === "string" && (ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || ipaddr.IPv6.isValidCIDR(text));
}

/** Takes a range in CIDR notation or one address, and refuses anything else. */
export function rangeOf(text: unknown, from: string): Range {
  if (!isCidr(text) && !isAddress(text))
    throw networkError("InvalidAddressPrefixFormat", `${from} has the malformed address range '${text}'.`);
  const [address, length] = isCidr(text) ? ipaddr.parseCIDR(text) : [ipaddr.parse(text)];
  const version = address.kind() === "ipv4" ? "IPv4" : "IPv6";
  const first = BigInt(`0x${Buffer.from(address.toByteArray()).toString("hex")}`);
  const size = 1n << BigInt(BITS[version] - (length ?? BITS[version]));
  if (first % size !== 0n)
    throw networkError("InvalidCIDRNotation", `${text} in ${from} does not start at the first address of its range.`);
  return { version, first, last: first + size - 1n };
}

export function addressText(version: Range["version"], value: bigint): string {
  const bytes = Buffer.from(value.toString(16).padStart(BITS[version] / 4, "0"), "hex");
  return ipaddr.fromByteArray([...bytes]).toString();
}

export function covers(outer: Range, inner: Range): boolean {
  return outer.version === inner.version && outer.first <= inner.first && inner.last <= outer.last;
}

export function overlaps(a: Range, b: Range): boolean {
  return a.version === b.version && a.first <= b.last && b.first <= a.last;
}

/** The first block of at least `count` addresses that lies in `space` and clear of `taken`, in CIDR notation. */
export function freeBlock(space: Range[], taken: Range[], count: bigint): string | undefined {
  const hostBits = count <= 1n ? 0 : (count - 1n).toString(2).length;
  const size = 1n << BigInt(hostBits);
  for (const outer of space) {
    const { version } = outer;
    const starts = [outer.first, ...taken.map(({ last }) => (last / size + 1n) * size)].sort((a, b) => Number(a - b));
    const first = starts.find((start) => {
      const block = { version, first: start, last: start + size - 1n };
      return covers(outer, block) && !taken.some((other) => overlaps(block, other));
    });
    if (first !== undefined) return `${addressText(version, first)}/${BITS[version] - hostBits}`;
  }
  return undefined;
}
