import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { decodeJwt } from "jose";
import { describe, expect, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/sandbox.ts";
import { callLoopback } from "../../src/sandbox/server/wire.ts";
import { arm, GROUP, https, location, NSG, sandboxWithGroup } from "./client.ts";

const GROUP_URL = `https://management.azure.com${GROUP}?api-version=2023-07-01`;

function signIn(sandbox, changes = {}, tenant = sandbox.tenantId) {
  const { ARM_CLIENT_ID: client_id, ARM_CLIENT_SECRET: client_secret } = sandbox.env;
  const form = {
    grant_type: "client_credentials",
    client_id,
    client_secret,
    scope: "https://management.azure.com/.default",
  };
  const body = new URLSearchParams({ ...form, ...changes });
  return https(sandbox, "POST", `https://login.microsoftonline.com/${tenant}/oauth2/v2.0/token`, { body });
}

describe("sign-in", () => {
  test("the credentials in env get a token that Resource Manager takes", async () => {
    const sandbox = await sandboxWithGroup();
    const token = (await signIn(sandbox)).body.access_token;
    expect(decodeJwt(token)).toMatchObject({
      oid: sandbox.objectId,
      tid: sandbox.tenantId,
      appid: sandbox.clientId,
      aud: "https://management.azure.com",
    });
    const reply = await https(sandbox, "GET", GROUP_URL, { headers: { authorization: `Bearer ${token}` } });
    expect(reply.body.name).toBe("rg");
  });

  test("wrong credentials get Entra's codes", async () => {
    const sandbox = await sandboxWithGroup();
    const wrongSecret = await signIn(sandbox, { client_secret: "mistyped" });
    expect(wrongSecret).toMatchObject({ status: 401, body: { error: "invalid_client" } });
    expect(wrongSecret.body.error_description).toMatch(/^AADSTS7000215: /);
    expect((await signIn(sandbox, { client_id: "other" })).body.error_codes).toEqual([700016]);
    expect((await signIn(sandbox, {}, "other")).body.error_codes).toEqual([90002]);
  });

  test("a token that is missing, unknown, expired or for another service is refused", async () => {
    const sandbox = await sandboxWithGroup();
    const codeFor = async (token) =>
      (await https(sandbox, "GET", GROUP_URL, { headers: token ? { authorization: `Bearer ${token}` } : {} })).body
        .error.code;
    expect(await codeFor(undefined)).toBe("AuthenticationFailed");
    expect(await codeFor("a.b.c")).toBe("InvalidAuthenticationToken");
    expect(await codeFor(await sandbox.token("https://vault.azure.net"))).toBe("InvalidAuthenticationTokenAudience");
    sandbox.settings.tokenSeconds = 0;
    expect(await codeFor(await sandbox.token())).toBe("ExpiredAuthenticationToken");
  });

  test("metadata needs no token, with the two slashes that clients send", async () => {
    const sandbox = await sandboxWithGroup();
    const { body } = await https(
      sandbox,
      "GET",
      "https://management.azure.com//metadata/endpoints?api-version=2018-01-01",
    );
    expect(body.cloudEndpoint.public.locations).toContain(location);
  });
});

describe("the proxy", () => {
  test("answers for an unknown host itself", async () => {
    const sandbox = await sandboxWithGroup();
    expect((await https(sandbox, "GET", "https://elsewhere.invalid/")).body.error.code).toBe("HostNotInSandbox");
    expect(sandbox.requests).toMatchObject([{ method: "GET", host: "elsewhere.invalid", status: 421 }]);
  });

  test("hands a routed host to a loopback server", async () => {
    const sandbox = await sandboxWithGroup();
    const server = createServer((request, response) => {
      response.write(`${request.headers.host}${request.url} `);
      request.pipe(response);
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    sandbox.route("*.blob.core.windows.net", (server.address() as AddressInfo).port);
    const { body } = await https(sandbox, "PUT", "https://acct.blob.core.windows.net/c/a%20b?comp=block", {
      body: "bytes",
    });
    expect(body).toBe("acct.blob.core.windows.net/c/a%20b?comp=block bytes");
  });

  test("interceptors run around a request, answer it, or drop it", async () => {
    const sandbox = await sandboxWithGroup();
    const seen: boolean[] = [];
    const stopWatching = sandbox.intercept(async (_, next) => {
      seen.push(sandbox.ids().includes(NSG));
      await next();
      seen.push(sandbox.ids().includes(NSG));
    });
    expect((await arm(sandbox, "PUT", NSG, { location })).status).toBe(201);
    expect(seen).toEqual([false, true]);
    stopWatching();
    sandbox.intercept(({ method }) => (method === "DELETE" ? { status: 403 } : "drop"));
    expect((await arm(sandbox, "DELETE", NSG)).status).toBe(403);
    await expect(arm(sandbox, "GET", NSG)).rejects.toThrow("socket hang up");
    expect(sandbox.requests.map(({ status }) => status)).toEqual([201, 403, 0]);
  });

  test("refuses a body that is malformed or too large", async () => {
    const sandbox = await sandboxWithGroup();
    expect((await arm(sandbox, "PUT", NSG, "{")).body.error.code).toBe("InvalidRequestContent");
    expect((await arm(sandbox, "PUT", NSG, " ".repeat(4 * 2 ** 20 + 1))).status).toBe(413);
    expect(sandbox.ids()).toEqual([GROUP]);
  });

  test("takes no actor from a web page", async () => {
    const sandbox = await sandboxWithGroup();
    const headers = { "content-type": "application/json", origin: "https://page.invalid" };
    const body = JSON.stringify({ actor: "portal", arguments: { resource: "rg", delete: true } });
    expect((await callLoopback({ port: sandbox.port, method: "POST", path: "/v1/act", headers }, body)).status).toBe(
      403,
    );
    expect(sandbox.ids()).toEqual([GROUP]);
  });

  test("names a port that is taken", async () => {
    const { port } = await sandboxWithGroup();
    await expect(startSandbox({ port })).rejects.toThrow(`cannot listen on port ${port}`);
  });
});
