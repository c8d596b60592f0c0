import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { SandboxError } from "../core/errors.ts";
import type { Authority } from "./authority.ts";

export const LOOPBACK = "127.0.0.1";

export interface LoopbackProxy {
  port: number;
  close(): Promise<void>;
}

export interface ProxyOptions {
  port: number;
  authority: Authority;
  resolves(host: string): boolean;
  /** A request that came through a tunnel. */
  tunnelled(request: IncomingMessage, response: ServerResponse): void;
  /** A request to the proxy's own port. */
  direct: RequestListener;
}

/** A CONNECT proxy that ends every tunnel in this process. It never opens a connection to the host that was named. */
export async function startProxy(options: ProxyOptions): Promise<LoopbackProxy> {
  const { port, authority, resolves, tunnelled, direct } = options;
  const inner = createServer({ keepAliveTimeout: 0 }, tunnelled);
  const outer = createServer({ noDelay: true }, direct);
  const sockets = new Set<Socket>();
  outer.on("connection", (socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
  });
  outer.on("connect", (request: IncomingMessage, socket: Socket) => {
    socket.on("error", () => socket.destroy());
    if (!resolves(hostOf(request.url))) {
      socket.end("HTTP/1.1 502 Name Not Resolved\r\n\r\n");
      return;
    }
    authority.contextFor(hostOf(request.url)).then(
      (secureContext) => {
        if (socket.destroyed) return;
        socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
        inner.emit("connection", new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] }));
      },
      () => socket.destroy(),
    );
  });
  try {
    await once(outer.listen(port, LOOPBACK), "listening");
  } catch (error) {
    throw new SandboxError(
      `The sandbox cannot listen on port ${port}: ${(error as Error).message}. Choose another port.`,
    );
  }
  return {
    port: (outer.address() as AddressInfo).port,
    async close(): Promise<void> {
      const closed = once(outer.close(), "close");
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

export function hostOf(authority: string | undefined): string {
  return (authority ?? "").replace(/:\d+$/, "").toLowerCase();
}
