import { type ClientHttp2Session, connect, type IncomingHttpHeaders } from "node:http2";
import type { Duplex } from "node:stream";
import { frame, GrpcError, GrpcStatus, HTTP2_OPTIONS, unframe } from "./framing.ts";

/** Calls a gRPC server with bytes, over one connection. */
export class GrpcClient {
  readonly #session: ClientHttp2Session;

  constructor(socket: Duplex) {
    this.#session = connect("http://localhost", { ...HTTP2_OPTIONS, createConnection: () => socket });
    this.#session.on("connect", () => this.#session.setLocalWindowSize(HTTP2_OPTIONS.settings.initialWindowSize));
    // Every call in flight fails with the same error.
    this.#session.on("error", () => {});
  }

  async *stream(path: string, request: Uint8Array, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    const outcome: IncomingHttpHeaders = {};
    try {
      const headers = { ":method": "POST", ":path": path, "content-type": "application/grpc", te: "trailers" };
      const stream = this.#session.request(headers, { signal });
      stream.on("response", (received) => Object.assign(outcome, received));
      stream.on("trailers", (received) => Object.assign(outcome, received));
      stream.end(frame(request));
      yield* unframe(stream);
    } catch (error) {
      throw error instanceof GrpcError ? error : new GrpcError(GrpcStatus.unavailable, (error as Error).message);
    }
    const status = Number(outcome["grpc-status"] ?? GrpcStatus.unavailable);
    if (status !== GrpcStatus.ok) {
      throw new GrpcError(status, decodeURIComponent(String(outcome["grpc-message"] ?? "the connection closed")));
    }
  }

  call(path: string, request: Uint8Array, signal?: AbortSignal): Promise<Uint8Array> {
    return soleResponse(this.stream(path, request, signal));
  }

  close(): void {
    this.#session.destroy();
  }
}

export async function soleResponse(responses: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  let response: Uint8Array | undefined;
  for await (const message of responses) response = message;
  if (!response) throw new GrpcError(GrpcStatus.internal, "the call had no response");
  return response;
}
