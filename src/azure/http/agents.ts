import type { ClientRequest } from "node:http";
import { Agent, type AgentOptions } from "node:https";
import type { Socket } from "node:net";
import { connect, type SecureContext, type TLSSocket } from "node:tls";
import { HttpsProxyAgent } from "https-proxy-agent";

const CONNECT_TIMEOUT_MS = 10_000;

export const CONNECT_TIMED_OUT = "ConnectTimeout";
export const PROXY_REFUSED = "ProxyRefused";

function coded(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

function timedOut(): Error {
  return coded(CONNECT_TIMED_OUT, `no connection within ${CONNECT_TIMEOUT_MS / 1000} seconds`);
}

/** A firewall that drops packets would otherwise hold each attempt for minutes. */
function limitHandshake(socket: TLSSocket): TLSSocket {
  const timer = setTimeout(() => socket.destroy(timedOut()), CONNECT_TIMEOUT_MS).unref();
  return socket.once("secureConnect", () => clearTimeout(timer)).once("close", () => clearTimeout(timer));
}

export class DirectAgent extends Agent {
  constructor(secureContext: SecureContext) {
    super({ keepAlive: true, secureContext });
  }

  override createConnection(options: AgentOptions): TLSSocket {
    return limitHandshake(connect(options));
  }
}

type TunnelOptions = Parameters<HttpsProxyAgent<string>["connect"]>[1];

export class TunnelAgent extends HttpsProxyAgent<string> {
  constructor(
    proxy: URL,
    private readonly secureContext: SecureContext,
  ) {
    super(proxy, { keepAlive: true, noDelay: true, secureContext });
  }

  /** The library guesses this from the call stack, and so never finds its idle connections again. */
  override isSecureEndpoint(): boolean {
    return true;
  }

  override async connect(request: ClientRequest, options: TunnelOptions): Promise<Socket> {
    let status = 0;
    request.once("proxyConnect", (answer: { statusCode: number }) => {
      status = answer.statusCode;
    });
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(), CONNECT_TIMEOUT_MS);
    // The library reads these options before its first await, so each tunnel gets its own signal.
    Object.assign(this.connectOpts, { signal: giveUp.signal });
    try {
      // It applies its own TLS settings to the proxy only, not to the host behind it.
      const socket = await super.connect(request, Object.assign({ secureContext: this.secureContext }, options));
      // It would replay a refusal as the host's own answer, and a proxy's 404 must never mean that a resource is gone.
      if (status !== 200) throw coded(PROXY_REFUSED, `the proxy answered ${status}`);
      return limitHandshake(socket as TLSSocket);
    } catch (error) {
      throw giveUp.signal.aborted ? timedOut() : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
