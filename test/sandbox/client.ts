import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { connect } from "node:tls";
import { onTestFinished } from "vitest";
import { SUBSCRIPTION_ID } from "../../src/sandbox/core/account.ts";
import { type Sandbox, type SandboxOptions, startSandbox } from "../../src/sandbox/sandbox.ts";

export const GROUP = `/subscriptions/${SUBSCRIPTION_ID}/resourceGroups/rg`;
export const NSG = `${GROUP}/providers/Microsoft.Network/networkSecurityGroups/web`;
export const DISK = `${GROUP}/providers/Microsoft.Compute/disks/data`;
export const location = "westeurope";

/** A sandbox with the resource group `rg`, closed when the test ends. Operations end only when the test says so. */
export async function sandboxWithGroup(options: SandboxOptions = {}) {
  const sandbox = await startSandbox({ operationMs: 3_600_000, ...options });
  onTestFinished(sandbox.close);
  await sandbox.request("PUT", GROUP, { location });
  return sandbox;
}

export function rule(priority: number, more = {}) {
  const ends = {
    sourcePortRange: "*",
    destinationPortRange: "22",
    sourceAddressPrefix: "10.0.0.0/16",
    destinationAddressPrefix: "*",
  };
  return { properties: { priority, access: "Allow", direction: "Inbound", protocol: "Tcp", ...ends, ...more } };
}

/** One HTTPS request through the sandbox's proxy, trusting only its CA. */
export async function https(
  sandbox: Sandbox,
  method: string,
  url: string,
  options: { headers?: object; body?: unknown } = {},
) {
  const { host, pathname, search } = new URL(url);
  const tunnel = httpRequest({ host: "127.0.0.1", port: sandbox.port, method: "CONNECT", path: `${host}:443` }).end();
  const [, socket] = await once(tunnel, "connect");
  const { body } = options;
  const isForm = body instanceof URLSearchParams;
  const request = httpRequest({
    createConnection: () => connect({ socket, servername: host, ca: sandbox.caPem }),
    method,
    path: pathname + search,
    headers: {
      host,
      "content-type": isForm ? "application/x-www-form-urlencoded" : "application/json",
      ...options.headers,
    },
  }).end(isForm || typeof body === "string" ? String(body) : JSON.stringify(body));
  const [response] = await once(request, "response");
  const content = await text(response);
  socket.destroy();
  const isJson = content && response.headers["content-type"]?.includes("json");
  return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(content) : content };
}

/** A signed-in Resource Manager call through the proxy. `path` may be a whole URL. */
export async function arm(sandbox: Sandbox, method: string, path: string, body?: unknown, headers = {}) {
  const url = path.startsWith("https:") ? path : `https://management.azure.com${path}?api-version=2025-01-01`;
  return https(sandbox, method, url, {
    body,
    headers: { authorization: `Bearer ${await sandbox.token()}`, ...headers },
  });
}
