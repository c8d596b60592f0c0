import { TENANT_ID } from "../../../src/sandbox/core/account.ts";
import { groupIdOf } from "../../../src/sandbox/core/resource-id.ts";
import { serviceId } from "../../../src/sandbox/storage/services.ts";
import { versionAt } from "../../../src/sandbox/vault/items.ts";
import { createKey } from "../../../src/sandbox/vault/keys.ts";
import { findVault } from "../../../src/sandbox/vault/names.ts";
import { replay, type Tolerance } from "./replay.ts";

const OLDER_VERSION: Tolerance = {
  path: /(allowCrossTenantDelegationSas|minimumTlsVersion|staticWebsite)$/,
  reason: "the recorded API version lacks these, or has another default",
};

replay("storage-2025");

replay("storage-blob-service", {
  tolerate: [OLDER_VERSION],
  async before(sandbox, { url }, index) {
    if (index > 0) return;
    const id = new URL(url).pathname.replace(serviceId("", "blob"), "");
    await sandbox.request("PUT", id, { location: "westus", kind: "StorageV2", sku: { name: "Standard_LRS" } });
  },
});

replay("storage-network-rules", {
  replace: { ".z22.": ".z5." },
  tolerate: [OLDER_VERSION],
  skip: [{ calls: [0, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18], reason: "other replays cover groups and subnets" }],
  async before(sandbox, { url }, index) {
    if (index !== 19) return;
    const subnet = { addressPrefix: "10.0.0.0/24", serviceEndpoints: [{ service: "Microsoft.Storage" }] };
    await sandbox.request(
      "PUT",
      `${groupIdOf(new URL(url).pathname)}/providers/Microsoft.Network/virtualNetworks/vnet1`,
      {
        location: "westus",
        properties: {
          addressSpace: { addressPrefixes: ["10.0.0.0/16"] },
          subnets: [{ name: "subnet1", properties: subnet }],
        },
      },
    );
  },
});

replay("storage-cmk", {
  replace: { "54826b22-38d6-4fb2-bad9-b7b93a3e9c5a": TENANT_ID },
  tolerate: [{ path: /(currentVersionedKeyIdentifier|keyversion)$/, reason: "versions are random" }],
  skip: [{ calls: /KeyVault|vault\.azure\.net/, reason: "other replays cover vaults" }],
  async before({ cloud, request }, { url, requestBody }, index) {
    const { pathname } = new URL(url);
    const vault = findVault(cloud, "clitest000003");
    const key = requestBody?.properties.encryption.keyvaultproperties;
    if (index === 11) {
      const objectId = cloud.get(pathname)?.identity.principalId;
      await request("PUT", `${groupIdOf(pathname)}/providers/Microsoft.KeyVault/vaults/clitest000003`, {
        location: "southcentralus",
        properties: {
          tenantId: TENANT_ID,
          sku: { family: "A", name: "standard" },
          enablePurgeProtection: true,
          accessPolicies: [{ tenantId: TENANT_ID, objectId, permissions: { keys: ["get", "wrapKey", "unwrapKey"] } }],
        },
      });
    }
    if (!vault || !key) return;
    const address = { cloud, vault, collection: "keys", name: key.keyname } as const;
    createKey(address, { kty: "RSA" });
    if (key.keyversion) key.keyversion = versionAt(address).id.split("/").at(-1);
  },
});
