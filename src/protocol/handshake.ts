import type { NetConnectOpts } from "node:net";

/** Tells a plugin that Terraform, and not a person, started it. It is the same everywhere, and no secret. */
export const MAGIC_COOKIE = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
} as const;

export interface PluginAddress {
  network: "unix" | "tcp";
  address: string;
}

/** The line that a plugin prints when it is ready. */
export function handshakeLine({ network, address }: PluginAddress, certificate?: Uint8Array): string {
  const encoded = Buffer.from(certificate ?? []).toString("base64");
  return `1|5|${network}|${address}|grpc|${encoded.replace(/=+$/, "")}\n`;
}

export function parseHandshake(line: string): NetConnectOpts | undefined {
  const [, path, port] = /^1\|5\|(?:unix\|(.+)|tcp\|127\.0\.0\.1:(\d+))\|grpc(\||$)/.exec(line) ?? [];
  if (path) return { path };
  return port ? { host: "127.0.0.1", port: Number(port) } : undefined;
}
