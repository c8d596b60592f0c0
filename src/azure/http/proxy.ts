import { BlockList, isIP } from "node:net";
import { SignInError } from "../errors.ts";

/** Reads `HTTPS_PROXY` as Go does, so that a value that suits Terraform suits us. */
export function parseProxy(value: string): URL {
  const text = value.includes("://") ? value : `http://${value}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  // The value may hold a password, so the message leaves it out.
  throw new SignInError(
    "Invalid proxy",
    "HTTPS_PROXY is not an http:// or https:// URL. Set it to something like http://proxy.example.com:3128, or unset it.",
  );
}

/** Loopback never goes through a proxy. `noProxy` holds domains, addresses and ranges, with optional ports, or `*`. */
export function bypassesProxy(url: URL, noProxy: string): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  return `localhost,127.0.0.0/8,::1,${noProxy}`
    .toLowerCase()
    .split(",")
    .some((entry) => matches(entry.trim(), host, url.port || "443"));
}

function matches(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  const withPort = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(entry);
  if (withPort && withPort[3] !== port) return false;
  const pattern = withPort?.[1] ?? withPort?.[2] ?? entry;
  if (isIP(host)) return inRange(host, pattern);
  const domain = pattern.replace(/^\*\./, ".");
  if (domain === "") return false;
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inRange(address: string, range: string): boolean {
  const [network = "", prefix] = range.split("/");
  if (isIP(network) !== isIP(address)) return false;
  const [family, width] = isIP(address) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const bits = prefix === undefined ? width : Number.parseInt(prefix, 10);
  if (!(bits >= 0 && bits <= width)) return false;
  const list = new BlockList();
  list.addSubnet(network, bits, family);
  return list.check(address, family);
}
