import { describe, expect, test } from "vitest";
import { arm, DISK, GROUP, location, NSG, rule, sandboxWithGroup } from "./client.ts";

const SSH = `${NSG}/securityRules/ssh`;
const emptyDisk = {
  location,
  sku: { name: "Premium_LRS" },
  properties: { creationData: { createOption: "Empty" }, diskSizeGB: 64 },
};

describe("groups", () => {
  test("list their contents in pages, and take them along when deleted", async () => {
    const sandbox = await sandboxWithGroup({ pageSize: 1 });
    await sandbox.request("PUT", `${GROUP}2`, { location });
    await sandbox.request("PUT", NSG, { location });
    await sandbox.request("PUT", DISK, emptyDisk);
    const first = (await arm(sandbox, "GET", `${GROUP}/resources`)).body;
    const second = (await arm(sandbox, "GET", first.nextLink)).body;
    expect([first.value[0].id, second.value[0].id, second.nextLink]).toEqual([NSG, DISK, undefined]);

    expect(sandbox.send("DELETE", GROUP).status).toBe(202);
    expect(sandbox.send("PUT", `${NSG}2`, { location }).body.error.code).toBe("ResourceGroupBeingDeleted");
    sandbox.finishOperations();
    expect(sandbox.ids()).toEqual([`${GROUP}2`]);
  });

  test("ids ignore case and keep their first spelling; locations are normalised and fixed", async () => {
    const sandbox = await sandboxWithGroup();
    const created = await sandbox.request(
      "PUT",
      `${GROUP.toUpperCase()}/providers/microsoft.network/NETWORKSECURITYGROUPS/web`,
      { location: "West Europe" },
    );
    expect(created).toMatchObject({ id: NSG, location });
    await expect(sandbox.request("PUT", NSG, { location: "eastus" })).rejects.toThrow("InvalidResourceLocation");
    await expect(sandbox.request("PUT", DISK, { ...emptyDisk, location: "mars" })).rejects.toThrow(
      "LocationNotAvailable",
    );
  });

  test("subscriptions are apart, and each has its own registrations", async () => {
    const sandbox = await sandboxWithGroup();
    const [first, second] = sandbox.subscriptionIds;
    await expect(sandbox.request("GET", GROUP.replace(first, second))).rejects.toThrow("ResourceGroupNotFound");
    await expect(sandbox.request("GET", "/subscriptions/other/providers")).rejects.toThrow("SubscriptionNotFound");
    await sandbox.request("POST", `/subscriptions/${first}/providers/Microsoft.Network/unregister`);
    await expect(sandbox.request("PUT", NSG, { location })).rejects.toThrow("MissingSubscriptionRegistration");
    expect(
      (await sandbox.request("GET", `/subscriptions/${second}/providers/Microsoft.Network`)).registrationState,
    ).toBe("Registered");
    await sandbox.request("POST", `/subscriptions/${first}/providers/Microsoft.Network/register`);
    expect((await sandbox.request("PUT", NSG, { location })).id).toBe(NSG);
  });

  test("a type with no model is stored as sent", async () => {
    const sandbox = await sandboxWithGroup();
    const id = `${GROUP}/providers/Contoso.Widgets/widgets/one`;
    await sandbox.request("PUT", id, { location, tags: { a: "1" }, properties: { size: 1, colour: "red" } });
    expect(await sandbox.request("PATCH", id, { properties: { size: 2 } })).toMatchObject({
      tags: { a: "1" },
      properties: { size: 2, colour: "red" },
    });
    await sandbox.request("DELETE", id);
    expect(sandbox.get(id)).toBeUndefined();
  });
});

describe("security groups", () => {
  async function withRule(options = {}) {
    const sandbox = await sandboxWithGroup(options);
    await sandbox.request("PUT", NSG, { location, properties: { securityRules: [{ name: "ssh", ...rule(100) }] } });
    return sandbox;
  }

  test("a write to a rule or to the tags outdates the group's ETag", async () => {
    const sandbox = await withRule();
    const before = sandbox.get(NSG);
    await sandbox.request("PUT", `${NSG}/securityRules/web`, rule(110));
    expect(sandbox.send("PUT", NSG, before, { "if-match": before.etag }).status).toBe(412);
    const { etag } = sandbox.get(SSH);
    await sandbox.request("PATCH", `${NSG}/providers/Microsoft.Resources/tags/default`, {
      operation: "Merge",
      properties: { tags: { a: "1" } },
    });
    expect(sandbox.send("DELETE", SSH, undefined, { "if-match": etag }).status).toBe(412);
    expect(sandbox.send("PUT", NSG, before, { "if-none-match": "*" }).status).toBe(412);
    expect(sandbox.send("PUT", NSG, before, { "if-match": sandbox.get(NSG).etag }).status).toBe(200);
  });

  test("PUT replaces the rules, and PATCH changes only tags", async () => {
    const sandbox = await withRule();
    await sandbox.request("PATCH", NSG, { tags: { a: "1" }, properties: { securityRules: [] } });
    expect(sandbox.get(NSG)).toMatchObject({ tags: { a: "1" }, properties: { securityRules: [{ name: "ssh" }] } });
    const replaced = await sandbox.request("PUT", NSG, { location });
    expect([replaced.tags, replaced.properties.securityRules]).toEqual([undefined, []]);
  });

  test("a busy group refuses writes, and a deleted rule stays until its operation ends", async () => {
    const sandbox = await withRule();
    sandbox.send("DELETE", SSH);
    expect(sandbox.get(SSH).properties.provisioningState).toBe("Deleting");
    expect(sandbox.send("PUT", `${NSG}/securityRules/web`, rule(110))).toMatchObject({
      status: 429,
      headers: { "retry-after": "1" },
    });
    expect(sandbox.send("PUT", NSG, { location }).body.error.code).toBe("AnotherOperationInProgress");
    sandbox.settings.refuseWhenBusy = false;
    expect(sandbox.send("PUT", `${NSG}/securityRules/web`, rule(110)).status).toBe(201);
    expect(sandbox.get(NSG).properties.securityRules).toMatchObject([{ name: "web" }]);
  });

  test("rules are checked, and a refused write changes nothing", async () => {
    const sandbox = await withRule();
    const before = sandbox.get(NSG);
    const codeFor = (body) => sandbox.send("PUT", `${NSG}/securityRules/web`, body).body.error?.code;
    expect(codeFor(rule(100))).toBe("SecurityRuleConflict");
    expect(codeFor(rule(99))).toBe("SecurityRuleInvalidPriority");
    expect(codeFor(rule(110, { destinationPortRange: "70000" }))).toBe("SecurityRuleInvalidPortRange");
    expect(codeFor(rule(110, { sourceAddressPrefix: "10.0.0.0/33" }))).toBe("SecurityRuleInvalidAddressPrefix");
    expect(codeFor(rule(110, { sourceAddressPrefix: "" }))).toBe("SecurityRuleMissingRequiredParameter");
    expect(sandbox.get(NSG)).toEqual(before);
    const outbound = await sandbox.request(
      "PUT",
      `${NSG}/securityRules/web`,
      rule(100, { direction: "outbound", access: "DENY" }),
    );
    expect(outbound.properties).toMatchObject({ direction: "Outbound", access: "Deny" });
  });

  test("a group that something refers to cannot be deleted", async () => {
    const sandbox = await withRule();
    const user = `${GROUP}/providers/Contoso.Widgets/widgets/one`;
    await sandbox.request("PUT", user, { location, properties: { networkSecurityGroup: { id: NSG.toUpperCase() } } });
    await expect(sandbox.request("DELETE", NSG)).rejects.toThrow("InUseNetworkSecurityGroupCannotBeDeleted");
    await sandbox.request("PUT", user, { location });
    await sandbox.request("DELETE", NSG);
    expect(sandbox.get(NSG)).toBeUndefined();
  });
});

describe("disks", () => {
  test("grow but never shrink, and the tier follows the size unless it was chosen", async () => {
    const sandbox = await sandboxWithGroup();
    const patch = async (properties) => (await sandbox.request("PATCH", DISK, { properties })).properties;
    expect((await sandbox.request("PUT", DISK, emptyDisk)).properties.tier).toBe("P6");
    expect(await patch({ diskSizeGB: 128 })).toMatchObject({ tier: "P10", diskIOPSReadWrite: 500 });
    await patch({ tier: "P30" });
    expect(await patch({ diskSizeGB: 256 })).toMatchObject({ tier: "P30", diskIOPSReadWrite: 5000 });
    await expect(patch({ diskSizeGB: 64 })).rejects.toThrow("cannot shrink");
  });

  test("keep encryption settings until a write turns them off", async () => {
    const sandbox = await sandboxWithGroup();
    await sandbox.request("PUT", DISK, emptyDisk);
    await sandbox.act("encrypt-disk", { disk: "data", vault: "kv" });
    const settings = () => sandbox.get(DISK).properties.encryptionSettingsCollection;
    const stamped = settings();
    expect(stamped.encryptionSettings[0].diskEncryptionKey.secretUrl).toMatch(
      /^https:\/\/kv\.vault\.azure\.net\/secrets\//,
    );
    await sandbox.request("PUT", DISK, emptyDisk);
    await sandbox.request("PATCH", DISK, { properties: { diskSizeGB: 128, encryptionSettingsCollection: null } });
    expect(settings()).toEqual(stamped);
    await sandbox.request("PATCH", DISK, { properties: { encryptionSettingsCollection: { enabled: false } } });
    expect(settings()).toEqual({ enabled: false, encryptionSettingsVersion: "1.1" });
  });
});
