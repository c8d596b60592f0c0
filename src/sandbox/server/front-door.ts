import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isMatch } from "matcher";
import { cloudAt, TENANT_ID } from "../core/account.ts";
import type { Reply } from "../core/call.ts";
import type { Cloud } from "../core/cloud.ts";
import { ArmError } from "../core/errors.ts";
import type { Host } from "../core/family.ts";
import type { TokenProblem } from "../core/tokens.ts";
import { callLoopback, type SandboxRequest } from "./wire.ts";

/** `drop` closes the connection with no answer. */
export type Outcome = Reply | "drop";

/**
 * Sees each request that comes through the proxy. `next` lets the sandbox answer it. Return an outcome to answer in
 * its place; return nothing to let the sandbox's answer through, whether or not you called `next`.
 */
export type Interceptor = (
  request: SandboxRequest,
  next: () => Promise<Outcome>,
  // biome-ignore lint/suspicious/noConfusingVoidType: an interceptor that only watches has no return statement
) => Outcome | void | Promise<Outcome | void>;

export interface LoggedRequest extends SandboxRequest {
  /** Absent until it is answered, and 0 if the connection was dropped. */
  status?: number;
}

const LOG_LIMIT = 100_000;

const TOKEN_ERRORS: Record<TokenProblem, [code: string, message: string]> = {
  missing: ["AuthenticationFailed", "The request has no bearer token."],
  invalid: ["InvalidAuthenticationToken", "This sandbox did not issue the access token."],
  expired: ["ExpiredAuthenticationToken", "The access token has expired."],
  audience: ["InvalidAuthenticationTokenAudience", "The access token is not for Resource Manager."],
};

/** Takes each request from the proxy, through the log and the interceptors, to the service of its host. */
export class FrontDoor {
  readonly requests: LoggedRequest[] = [];
  readonly interceptors = new Set<Interceptor>();
  readonly routes = new Map<string, number>();

  /** `innermost` runs after every other interceptor. */
  constructor(
    private readonly cloud: Cloud,
    private readonly innermost: Interceptor[] = [],
  ) {}

  async answer(request: SandboxRequest): Promise<Outcome> {
    const logged: LoggedRequest = { ...request, raw: undefined };
    if (this.requests.push(logged) > LOG_LIMIT) this.requests.splice(0, LOG_LIMIT / 2);
    if (this.cloud.settings.latencyMs > 0) await sleep(this.cloud.settings.latencyMs);
    const outcome = await this.#through([...this.interceptors, ...this.innermost], request).catch(errorReply);
    logged.status = outcome === "drop" ? 0 : outcome.status;
    if (outcome === "drop") return outcome;
    const id = randomUUID();
    const correlation = request.headers["x-ms-correlation-request-id"] ?? id;
    return {
      ...outcome,
      headers: { "x-ms-request-id": id, "x-ms-correlation-request-id": correlation, ...outcome.headers },
    };
  }

  resolves(host: string): boolean {
    if ([...this.routes.keys()].some((pattern) => isMatch(host, pattern))) return true;
    return this.#serviceAt(host)?.resolves?.(host, this.cloud) ?? true;
  }

  #serviceAt(host: string): Host | undefined {
    return this.cloud.families.flatMap((family) => family.hosts ?? []).find(({ hosts }) => isMatch(host, hosts));
  }

  async #through([first, ...rest]: Interceptor[], request: SandboxRequest): Promise<Outcome> {
    if (!first) return this.#serve(request).catch(errorReply);
    let passed: Promise<Outcome> | undefined;
    const next = (): Promise<Outcome> => {
      passed ??= this.#through(rest, request);
      return passed;
    };
    return (await first(request, next)) || next();
  }

  async #serve(call: SandboxRequest): Promise<Reply> {
    const { cloud } = this;
    const port = [...this.routes].find(([pattern]) => isMatch(call.host, pattern))?.[1];
    if (port) return callLoopback({ port, method: call.method, path: call.url, headers: call.headers }, call.raw);
    const azure = cloudAt(call.host);
    if (azure) {
      const problem = cloud.tokens.check(call, [`https://${azure.arm}`, azure.audience]);
      if (!problem || cloud.router.match(call)?.route.anonymous) return cloud.handle(call);
      const challenge = `Bearer authorization_uri="https://${azure.login}/${TENANT_ID}", error="invalid_token"`;
      throw new ArmError(401, ...TOKEN_ERRORS[problem], { headers: { "www-authenticate": challenge } });
    }
    const host = this.#serviceAt(call.host);
    if (!host)
      throw new ArmError(421, "HostNotInSandbox", `The sandbox does not serve ${call.host}, and forwards nothing.`);
    cloud.operations.settle();
    return host.handle({ cloud, call });
  }
}

/** A fault of the sandbox itself is a 501, which clients do not retry, so that it shows at once. */
export function errorReply(error: unknown): Reply {
  if (error instanceof ArmError) return error.reply;
  return new ArmError(501, "SandboxFailure", `The sandbox could not handle the request: ${error}`).reply;
}
