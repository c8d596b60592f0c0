import { once } from "node:events";
import { connect as connectHttp2, createServer } from "node:http2";
import { connect } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { frame, GrpcError, GrpcStatus, HTTP2_OPTIONS, unframe } from "../../src/protocol/framing.ts";
import { GrpcClient } from "../../src/protocol/grpc-client.ts";
import { serveGrpc } from "../../src/protocol/grpc-server.ts";
import { MAX_MESSAGE_BYTES } from "../../src/protocol/limits.ts";
import { onCleanup, temporaryDirectory } from "../support/cleanup.ts";

const SEEDED = { seed: 20260101, numRuns: 500 };

async function collect(messages) {
  const all = [];
  for await (const message of messages) all.push(Uint8Array.from(message));
  return all;
}

function prefix(length) {
  const bytes = Buffer.alloc(5);
  bytes.writeUInt32BE(length, 1);
  return bytes;
}

describe("framing", () => {
  test("finds the same messages however the stream is cut", async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.uint8Array()), fc.array(fc.nat(12)), async (messages, sizes) => {
        const bytes = Buffer.concat(messages.map(frame));
        let offset = 0;
        const chunks = [...sizes, bytes.length].map((size) => {
          offset += size;
          return bytes.subarray(offset - size, offset);
        });
        expect(await collect(unframe(chunks))).toEqual(messages);
      }),
      SEEDED,
    );
  });

  test("accounts for every byte of noise, or refuses it", async () => {
    const noise = fc.array(fc.oneof({ arbitrary: fc.constant(0), weight: 8 }, fc.nat(3), fc.nat(255)), {
      maxLength: 20,
    });
    await fc.assert(
      fc.asyncProperty(noise, async (bytes) => {
        await collect(unframe([Uint8Array.from(bytes)])).then(
          (messages) => expect([...Buffer.concat(messages.map(frame))]).toEqual(bytes),
          (error) => expect(error).toBeInstanceOf(GrpcError),
        );
      }),
      SEEDED,
    );
  });
});

describe("a server", () => {
  const path = join(temporaryDirectory(), "socket");
  const cancelled = vi.fn();
  const methods = {
    async *"/twice"(request) {
      yield request;
      yield request;
    },
    async *"/endless"(request, signal) {
      yield request;
      await once(signal, "abort");
      cancelled();
    },
  };
  let client: GrpcClient;

  beforeAll(async () => {
    const server = createServer(HTTP2_OPTIONS);
    onCleanup(serveGrpc(server, async () => ({ method: (name) => methods[name], close() {} })));
    await once(server.listen(path), "listening");
    client = new GrpcClient(connect(path));
    onCleanup(() => client.close());
  });

  async function statusOf(body, { end = true, method = "/twice" } = {}) {
    const session = connectHttp2("http://localhost", { createConnection: () => connect(path) });
    const stream = session.request({ ":method": "POST", ":path": method }).resume();
    stream[end ? "end" : "write"](body);
    const [trailers] = await once(stream, "trailers");
    session.destroy();
    return Number(trailers["grpc-status"]);
  }

  test("streams large messages, several calls at once", async () => {
    const request = Buffer.alloc(8_000_000, 7);
    const responses = await Promise.all([1, 2, 3].map(() => client.call("/twice", request)));
    expect(responses.map((response) => request.equals(response))).toEqual([true, true, true]);
    expect(await collect(client.stream("/twice", Uint8Array.of(1)))).toEqual([Uint8Array.of(1), Uint8Array.of(1)]);
  });

  test("passes on a message before its stream ends, and hears of a cancellation", async () => {
    for await (const message of client.stream("/endless", Uint8Array.of(1))) {
      expect([...message]).toEqual([1]);
      break;
    }
    await vi.waitFor(() => expect(cancelled).toHaveBeenCalled(), 30_000);
  });

  test("refuses an oversized message and an unknown method without waiting for the rest", async () => {
    expect(await statusOf(prefix(MAX_MESSAGE_BYTES + 1), { end: false })).toBe(GrpcStatus.exhausted);
    expect(await statusOf(prefix(1), { end: false, method: "/other" })).toBe(GrpcStatus.unimplemented);
  });

  test("goes on serving after malformed calls and connections", async () => {
    expect(await statusOf(prefix(9))).toBe(GrpcStatus.internal);
    expect(await statusOf(Buffer.alloc(0))).toBe(GrpcStatus.internal);
    expect(await statusOf(Buffer.alloc(10))).toBe(GrpcStatus.internal);
    expect(await statusOf(Uint8Array.of(1, 0, 0, 0, 0))).toBe(GrpcStatus.unimplemented);
    for (const noise of fc.sample(fc.uint8Array({ minLength: 1, size: "large" }), { ...SEEDED, numRuns: 50 })) {
      const socket = connect(path).on("error", () => {});
      socket.resume().end(Buffer.concat([Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), noise]));
      await new Promise((closed) => socket.on("close", closed));
    }
    expect([...(await client.call("/twice", Uint8Array.of(2)))]).toEqual([2]);
  });
});
