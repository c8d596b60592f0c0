import { expect, test } from "vitest";
import { WriteQueue } from "../../src/azure/documents/write-queue.ts";

const document = { id: "/things/one", kind: { apiVersion: "1", update: "put" } } as const;

/** A document with no ETag, whose next `lag` reads after each write show it as it was. */
function laggingAzure(lag: number) {
  const world = { held: { list: [] }, stale: [] };
  const azure = {
    get: async () => structuredClone(world.stale.shift() ?? world.held),
    async send({ method, body, onAccepted }) {
      world.stale = Array(lag).fill(world.held);
      world.held = method === "DELETE" ? undefined : body;
      onAccepted?.();
      return { status: 200, headers: {}, body: {}, text: "" };
    },
  };
  const queue = new WriteQueue();
  const access = { azure, signal: new AbortController().signal };
  const submit = (edit) => queue.submit({ ...access, document, edit, status: { progress: "unsent" } });
  return { world, queue, access, submit };
}

const add = (entry) => (live) => ({ list: [...(live?.list ?? []), entry] });

test("a write never rests on a read from before our last write", async () => {
  const { world, queue, access, submit } = laggingAzure(3);
  await submit(add("a"));
  await submit(add("b"));
  await queue.exclusive(document.id, access.signal, () => submit(add("c")));
  expect(world.held).toEqual({ list: ["a", "b", "c"] });
});

test("a read that lags does not make a change look as if it were there already", async () => {
  const { world, submit } = laggingAzure(3);
  await submit(add("a"));
  await submit(() => ({ list: [] }));
  expect(world.held).toEqual({ list: [] });
});

test("what we have just deleted is not found by the create that replaces it", async () => {
  const { world, queue, access, submit } = laggingAzure(3);
  await submit(add("old"));
  await queue.remove(access, document);
  await submit(add("new"));
  expect(world.held).toEqual({ list: ["new"] });
});

test("a document that really is as it was before is written all the same", async () => {
  const { world, submit } = laggingAzure(0);
  await submit(add("a"));
  world.held = { list: [] };
  await submit(add("b"));
  expect(world.held).toEqual({ list: ["b"] });
});
