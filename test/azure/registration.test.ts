import { describe, expect, it } from "vitest";
import { ResendError, SignInError } from "../../src/azure/errors.ts";
import { failureOf, GROUP, mockAzure, NSG, refuse } from "./mock-azure.ts";

/** A subscription with these namespaces unregistered. Registering takes five seconds. */
async function subscription(...unregistered) {
  const mock = await mockAzure();
  const registeredAt = new Map();
  mock.answer = ({ url, at }) => {
    if (url.pathname.includes("/resourceGroups/")) return { body: {} };
    const [namespace, action] = url.pathname.toLowerCase().split("/").slice(4);
    if (action) registeredAt.set(namespace, at + 5000);
    if (namespace)
      return { body: { registrationState: at >= registeredAt.get(namespace) ? "Registered" : "Registering" } };
    const value = unregistered.map((name) => ({ namespace: name, registrationState: "NotRegistered" }));
    return { body: { value: [...value, { namespace: "Microsoft.Compute", registrationState: "Registered" }] } };
  };
  const send = async (block, method, more = {}, defaultRegistrations = "legacy") => {
    const azure = await mock.connect(block, mock.env, { defaultRegistrations });
    return azure.send({ method, path: GROUP, signal: mock.signal, ...more });
  };
  return { mock, send, registered: () => [...registeredAt.keys()].sort().map((name) => name.split(".")[1]) };
}

describe("resource provider registration", () => {
  it.each([
    [{}, "legacy", ["dbformariadb", "insights", "network"]],
    [{}, "none", []],
    [{ skip_provider_registration: true }, "legacy", []],
    [{ resource_provider_registrations: "core" }, "none", ["network"]],
    [{ resource_provider_registrations: "extended" }, "legacy", ["insights", "network"]],
    [{ resource_provider_registrations: "all" }, "legacy", ["insights", "monitor", "network"]],
    [{ resource_providers_to_register: ["Microsoft.Monitor", "Not.Here"] }, "none", ["monitor"]],
  ])("follows %o with the default %s", async (block, fallback, expected) => {
    const { send, registered } = await subscription(
      "Microsoft.Network",
      "microsoft.insights",
      "Microsoft.DBforMariaDB",
      "Microsoft.Monitor",
    );
    await send(block, "PUT", {}, fallback);
    expect(registered()).toEqual(expected);
  });

  it("leaves a plan read-only, and checks once for all writes", async () => {
    const { mock, send } = await subscription();
    await send({}, "GET");
    await send({}, "POST", { path: `${NSG}/listKeys` });
    expect(mock.requests).toHaveLength(2);
    await Promise.all([send({}, "PUT"), send({}, "PATCH")]);
    await send({}, "PUT");
    expect(mock.requests.filter(({ url }) => url.pathname.endsWith("/providers"))).toHaveLength(1);
  });

  it("waits for the namespace that is written to, and does not then send a body that has gone stale", async () => {
    const { mock, send } = await subscription("Microsoft.Network");
    await send({}, "PUT");
    expect(mock.clock.elapsed()).toBe(0);
    const write = (attempt) => send({}, "PUT", { path: NSG, restsOnRead: { attempt } });
    expect(await failureOf(write(0))).toBeInstanceOf(ResendError);
    expect(mock.clock.elapsed()).toBeGreaterThanOrEqual(5000);
    await write(1);
    expect(mock.requests.filter(({ url }) => url.pathname === NSG)).toHaveLength(1);
  });

  it("explains a refusal, and writes nothing", async () => {
    const { mock, send } = await subscription("Microsoft.Network");
    const { answer } = mock;
    mock.answer = (request) => (request.method === "POST" ? refuse(403, "AuthorizationFailed") : answer(request));
    const error = await failureOf(send({}, "PUT"));
    expect(error).toBeInstanceOf(SignInError);
    expect(error.detail).toMatch(/Microsoft.Network\/register[\s\S]*resource_provider_registrations = "none"/);
    expect(mock.requests.map(({ method }) => method)).toEqual(["GET", "POST"]);
  });
});
