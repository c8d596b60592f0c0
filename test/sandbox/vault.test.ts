import { expect, test } from "vitest";
import { OBJECT_ID, TENANT_ID } from "../../src/sandbox/core/account.ts";
import { GROUP, https, location, sandboxWithGroup } from "./client.ts";

const VAULT = `${GROUP}/providers/Microsoft.KeyVault/vaults/kv-one`;
const policy = (permissions, objectId = OBJECT_ID) => ({ tenantId: TENANT_ID, objectId, permissions });

async function sandboxWithVault(more = {}) {
  const sandbox = await sandboxWithGroup();
  const accessPolicies = [policy({ secrets: ["all"] })];
  const body = {
    location,
    properties: { tenantId: TENANT_ID, sku: { family: "A", name: "standard" }, accessPolicies, ...more },
  };
  await sandbox.request("PUT", VAULT, body);
  /** The most specific error code, or the status. */
  async function inside(method: string, path: string, sent?: object) {
    const headers = { authorization: `Bearer ${await sandbox.token("https://vault.azure.net")}` };
    const reply = await https(sandbox, method, `https://kv-one.vault.azure.net${path}?api-version=7.4`, {
      headers,
      body: sent,
    });
    return reply.body.error?.innererror?.code ?? reply.body.error?.code ?? reply.status;
  }
  return { sandbox, body, inside, change: (properties) => sandbox.request("PATCH", VAULT, { properties }) };
}

test("the network, then policies or roles, decide who gets into a vault", async () => {
  const { sandbox, inside, change } = await sandboxWithVault();
  const write = () => inside("PUT", "/secrets/one", { value: "x" });
  expect(await write()).toBe(200);
  expect(await inside("GET", "/keys/one")).toBe("ForbiddenByPolicy");
  await change({ networkAcls: { defaultAction: "Deny", ipRules: [{ value: "198.51.100.0/24" }] } });
  expect(await write()).toBe("ForbiddenByFirewall");
  await change({
    networkAcls: { defaultAction: "Deny", ipRules: [{ value: "203.0.113.0/24" }] },
    publicNetworkAccess: "Disabled",
  });
  expect(await write()).toBe("ForbiddenByConnection");
  await change({ publicNetworkAccess: "Enabled", enableRbacAuthorization: true });
  expect(await write()).toBe("ForbiddenByRbac");

  const roleDefinitionId = "/providers/Microsoft.Authorization/roleDefinitions/b86a8fe4-44ce-4948-aee5-eccb2c155cd7";
  await sandbox.request("PUT", `${GROUP}/providers/Microsoft.Authorization/roleAssignments/${TENANT_ID}`, {
    properties: { principalId: OBJECT_ID, roleDefinitionId },
  });
  expect(await write()).toBe(200);
  sandbox.settings.permissionMs = 3_600_000;
  expect(await write()).toBe("ForbiddenByRbac");
});

test("what is deleted keeps its name, and purge protection keeps it for good", async () => {
  const { sandbox, body, inside, change } = await sandboxWithVault({ enablePurgeProtection: true });
  await inside("PUT", "/secrets/one", { value: "x" });
  await inside("DELETE", "/secrets/one");
  expect(await inside("POST", "/deletedsecrets/one/recover")).toBe("ObjectIsBeingDeleted");
  sandbox.finishOperations();
  expect(await inside("PUT", "/secrets/one", { value: "y" })).toBe("ObjectIsDeletedButRecoverable");
  expect(await inside("DELETE", "/deletedsecrets/one")).toBe("ForbiddenByPolicy");
  await change({ accessPolicies: [policy({ secrets: ["purge"] })] });
  expect(await inside("DELETE", "/deletedsecrets/one")).toBe("Forbidden");
  await expect(change({ enablePurgeProtection: false })).rejects.toThrow("cannot be false");

  await sandbox.request("DELETE", VAULT);
  await expect(sandbox.request("PUT", VAULT, body)).rejects.toThrow("ConflictError");
  const deleted = `/subscriptions/${sandbox.subscriptionId}/providers/Microsoft.KeyVault/locations/${location}/deletedVaults/kv-one`;
  await expect(sandbox.request("POST", `${deleted}/purge`)).rejects.toThrow("Purge protection");
});

test("add joins permissions, remove subtracts them, and neither touches another principal", async () => {
  const { sandbox } = await sandboxWithVault();
  const step = async (verb: string, keys: string[]) => {
    await sandbox.request("PUT", `${VAULT}/accessPolicies/${verb}`, {
      properties: { accessPolicies: [policy({ keys }, TENANT_ID)] },
    });
    return sandbox.get(VAULT).properties.accessPolicies.map(({ permissions }) => permissions);
  };
  await step("add", ["get"]);
  expect(await step("add", ["Get", "list"])).toEqual([{ secrets: ["all"] }, { keys: ["get", "list"] }]);
  expect(await step("remove", ["Get"])).toEqual([{ secrets: ["all"] }, { keys: ["list"] }]);
  expect(await step("remove", ["list"])).toEqual([{ secrets: ["all"] }]);
});
