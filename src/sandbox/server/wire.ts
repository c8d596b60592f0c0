import { once } from "node:events";
import { request as httpRequest, type IncomingMessage, type RequestOptions, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { type Call, parseTarget, type Reply } from "../core/call.ts";
import { ArmError } from "../core/errors.ts";
import { type Doc, isDoc, omit } from "../core/json.ts";
import { hostOf, LOOPBACK } from "./proxy.ts";

/** ARM's own limit. */
const MAX_BODY_BYTES = 4 * 2 ** 20;

export interface SandboxRequest extends Call {
  /** The path and query as they were sent. */
  url: string;
}

export async function readRequest(request: IncomingMessage): Promise<SandboxRequest> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new ArmError(413, "RequestEntityTooLarge", "The request body is over 4 MiB.");
  const raw = Buffer.concat(chunks);
  const { method = "GET", url = "/" } = request;
  const headers = request.headers as Call["headers"];
  return {
    method,
    url,
    host: hostOf(headers.host),
    ...parseTarget(url),
    headers,
    raw,
    body: parseBody(raw, headers["content-type"]),
  };
}

export function writeReply(response: ServerResponse, { status, headers, body }: Reply): void {
  const isJson = body !== undefined && typeof body !== "string" && !Buffer.isBuffer(body);
  const content = isJson ? JSON.stringify(body) : (body ?? "");
  response.writeHead(status, {
    ...(isJson && { "content-type": "application/json; charset=utf-8" }),
    ...(status !== 204 && { "content-length": Buffer.byteLength(content) }),
    ...headers,
  });
  response.end(content);
}

/** One plain HTTP exchange with a port of this machine. */
export async function callLoopback(
  options: Pick<RequestOptions, "port" | "method" | "path" | "headers">,
  body?: Buffer | string,
): Promise<Reply> {
  const request = httpRequest({ ...options, host: LOOPBACK, agent: false }).end(body);
  const [response] = (await once(request, "response")) as [IncomingMessage];
  const headers = omit(response.headers, ["connection", "keep-alive", "transfer-encoding"]);
  return { status: response.statusCode ?? 502, headers, body: await buffer(response) };
}

function parseBody(raw: Buffer, contentType = ""): Doc | undefined {
  if (contentType.includes("x-www-form-urlencoded")) return Object.fromEntries(new URLSearchParams(raw.toString()));
  if (raw.length === 0 || !contentType.includes("json")) return undefined;
  try {
    const parsed: unknown = JSON.parse(raw.toString());
    return isDoc(parsed) ? parsed : undefined;
  } catch {
    // Each service refuses a missing body in its own words.
    return undefined;
  }
}
