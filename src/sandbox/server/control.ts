import type { ActorArguments } from "../core/actor.ts";
import type { Reply } from "../core/call.ts";
import { SandboxError } from "../core/errors.ts";
import { isDoc } from "../core/json.ts";
import { LOOPBACK } from "./proxy.ts";
import { callLoopback, type SandboxRequest } from "./wire.ts";

const ACT_PATH = "/v1/act";

/** Answers a request to the proxy's own port. */
export function control(request: SandboxRequest, act: (name: string, args: ActorArguments) => string): Reply {
  const { method, url, host, headers, body } = request;
  // A web page can reach loopback too, but not without an Origin or a host name of its own.
  const isLocal = (host === LOOPBACK || host === "localhost") && !headers.origin;
  if (!isLocal || method !== "POST" || url !== ACT_PATH) {
    return {
      status: 403,
      body: { error: "This is the Holdfast sandbox's proxy. It serves HTTPS through CONNECT, and forwards nothing." },
    };
  }
  const args = body?.arguments ?? {};
  if (typeof body?.actor !== "string" || !isDoc(args))
    return { status: 400, body: { error: 'Send JSON: {"actor": NAME, "arguments": {...}}.' } };
  try {
    return { status: 200, body: { message: act(body.actor, args) } };
  } catch (error) {
    if (!(error instanceof SandboxError)) throw error;
    return { status: 400, body: { error: error.message } };
  }
}

export class NoSandboxError extends SandboxError {}

/** Runs an actor in the sandbox that listens on `port`. */
export async function actOnPort(port: number, actor: string, args: ActorArguments): Promise<string> {
  const options = { port, method: "POST", path: ACT_PATH, headers: { "content-type": "application/json" } };
  let answer: { message?: string; error?: string | { message: string } };
  try {
    answer = JSON.parse((await callLoopback(options, JSON.stringify({ actor, arguments: args }))).body);
  } catch (cause) {
    throw new NoSandboxError(`No sandbox answers on port ${port}. Start one with "holdfast sandbox serve".`, { cause });
  }
  if (answer.message !== undefined) return answer.message;
  throw new SandboxError(typeof answer.error === "object" ? answer.error.message : answer.error);
}
