import { expect, test } from "vitest";
import { sharedKeyAuthorization } from "../../src/azure/http/shared-key.ts";
import { GROUP, https, location, sandboxWithGroup } from "./client.ts";

const ID = `${GROUP}/providers/Microsoft.Storage/storageAccounts/logs`;
const QUEUES = "https://logs.queue.core.windows.net/?restype=service&comp=properties";
const ACCOUNT = { location, kind: "StorageV2", sku: { name: "Standard_LRS" } };

test("the data plane checks the signature, the switch for keys and the firewall", async () => {
  const sandbox = await sandboxWithGroup();
  await sandbox.request("PUT", ID, ACCOUNT);
  const change = (properties) => sandbox.request("PATCH", ID, { properties });
  const ask = async (authorization?: string) => {
    const { status, headers } = await https(sandbox, "GET", QUEUES, {
      headers: authorization ? { authorization } : {},
    });
    return headers["x-ms-error-code"] ?? status;
  };
  const signed = (key: string) =>
    sharedKeyAuthorization({ account: "logs", key }, "GET", new URL(QUEUES), { "content-type": "application/json" });
  const { keys } = await sandbox.request("POST", `${ID}/listKeys`);
  const token = `Bearer ${await sandbox.token("https://storage.azure.com")}`;

  expect([await ask(signed(keys[0].value)), await ask(token)]).toEqual([200, 200]);
  expect(await ask()).toBe("NoAuthenticationInformation");
  expect(await ask(`Bearer ${await sandbox.token()}`)).toBe("InvalidAuthenticationInfo");
  await sandbox.request("POST", `${ID}/regenerateKey`, { keyName: "key1" });
  expect([await ask(signed(keys[0].value)), await ask(signed(keys[1].value))]).toEqual(["AuthenticationFailed", 200]);

  await change({ allowSharedKeyAccess: false });
  expect([await ask(signed(keys[1].value)), await ask(token)]).toEqual(["KeyBasedAuthenticationNotPermitted", 200]);
  await change({ networkAcls: { defaultAction: "Deny" } });
  expect(await ask(token)).toBe("AuthorizationFailure");
  await change({ networkAcls: { defaultAction: "Deny", ipRules: [{ value: "203.0.113.0/24" }] } });
  expect(await ask(token)).toBe(200);
  await change({ publicNetworkAccess: "Disabled" });
  expect(await ask(token)).toBe("AuthorizationFailure");
});

test("an account refuses what Azure refuses, and stays as it was", async () => {
  const sandbox = await sandboxWithGroup();
  const before = await sandbox.request("PUT", ID, ACCOUNT);
  const firewall = (rules) => ({ properties: { networkAcls: { defaultAction: "Deny", ...rules } } });
  for (const [body, code] of [
    [firewall({ ipRules: [{ value: "10.0.0.1" }] }), "InvalidValuesForRequestParameters"],
    [firewall({ ipRules: [{ value: "20.0.0.1/32" }] }), "InvalidValuesForRequestParameters"],
    [firewall({ virtualNetworkRules: [{ id: GROUP }] }), "NetworkAclsValidationFailure"],
    [{ sku: { name: "Standard_ZRS" } }, "StorageAccountTypeConversionNotAllowed"],
    [{ properties: { isHnsEnabled: true } }, "AccountPropertyCannotBeUpdated"],
    [{ properties: { largeFileSharesState: "Disabled" } }, "InvalidRequestPropertyValue"],
  ] as const) {
    await expect(sandbox.request("PATCH", ID, body)).rejects.toMatchObject({ code });
  }
  expect(sandbox.get(ID)).toEqual(before);
  await sandbox.request("PUT", `${GROUP}2`, { location });
  await expect(sandbox.request("PUT", ID.replace(GROUP, `${GROUP}2`), ACCOUNT)).rejects.toMatchObject({
    code: "StorageAccountAlreadyTaken",
  });
});
