import { expect, it } from "vitest";
import { failureOf, NSG, signedIn } from "./mock-azure.ts";

const sharedKey = { account: "acct", key: "a2V5" };
const headers = { "X-Ms-Date": "Mon, 01 Jan 2024 00:00:00 GMT", "x-ms-correlation-request-id": "c-1" };
const BLOBS = "https://acct.blob.core.windows.net";

// The signatures are those that @azure/storage-common 12.4.1 gives for the same requests.
it("signs storage requests with the account key, and fetches no token for them", async () => {
  const { mock, send } = await signedIn();
  const common = { apiVersion: undefined, sharedKey, headers };
  await send("GET", { ...common, path: BLOBS, query: { restype: "service", comp: "properties" } });
  const query = { comp: "block", blockid: "a+b=" };
  await send("PUT", { ...common, path: `${BLOBS}/box/a b`, query, body: "<a>é</a>", ifMatch: '"1"' });
  expect(mock.requests.map((request) => request.headers.authorization)).toEqual([
    "SharedKey acct:YJOYUSqk2nsDiJTDAaTXTPx/9HkxdIrzLsUA6G0Aoiw=",
    "SharedKey acct:aVKFUVLGmRS/lIUpIz3lHeHkv2ELXlk8G40ARevv+mc=",
  ]);
  expect(mock.logins).toHaveLength(1);
});

it("signs nothing but storage requests with it", async () => {
  const { send } = await signedIn();
  expect((await failureOf(send("GET", { path: NSG, sharedKey }))).failure.codes).toEqual(["ForeignHost"]);
});
