import { OBJECT_ID, TENANT_ID } from "../../../src/sandbox/core/account.ts";
import { replay, type Tolerance } from "./replay.ts";

const replace = {
  "54826b22-38d6-4fb2-bad9-b7b93a3e9c5a": TENANT_ID,
  "3707fb2f-ac10-4591-a04f-8b0d786ea37d": OBJECT_ID,
};
const SYSTEM_DATA: Tolerance = { path: /^body\.systemData$/, reason: "the sandbox does not record who wrote" };
const NEW_KEYS: Tolerance[] = [
  { path: /key\.(kid|n)$/, reason: "versions and key material are random" },
  { path: /(created|updated|exp|Date)$/, reason: "times in Unix seconds" },
];

replay("vault-key-rotation", { replace, tolerate: [SYSTEM_DATA, ...NEW_KEYS] });

replay("vault-soft-delete", {
  replace,
  tolerate: [
    SYSTEM_DATA,
    ...NEW_KEYS,
    { path: /^body$/, calls: [14, 15, 22, 23], reason: "the sandbox reports a purge's progress by status code alone" },
  ],
  async before(sandbox, { url }, index) {
    if (index !== 16) return;
    const permissions = { keys: ["all"], secrets: ["all"], certificates: ["all"], storage: ["all"] };
    const properties = {
      tenantId: TENANT_ID,
      sku: { family: "A", name: "standard" },
      softDeleteRetentionInDays: 7,
      accessPolicies: [{ tenantId: TENANT_ID, objectId: OBJECT_ID, permissions }],
    };
    await sandbox.request("PUT", url, { location: "eastus2", properties });
  },
});

replay("vault-network-rules", {
  replace,
  tolerate: [SYSTEM_DATA],
  skip: [{ calls: /Microsoft\.Network/, reason: "the networks' replay covers subnets" }],
});

replay("role-assignment", {
  replace: { '"00000000-0000-0000-0000-000000000000"': `"${TENANT_ID}"` },
  tolerate: [
    { path: /(created|updated)By$/, reason: "another principal signs in" },
    { path: /headers\.location/, calls: [11], reason: "other recordings repeat Location while an operation runs" },
    { path: /isolationScope$/, reason: "the recorded API version is older than this property" },
  ],
  before(sandbox, { requestBody }, index) {
    sandbox.settings.principalMs = index <= 5 ? 3_600_000 : 0;
    const identity = sandbox.cloud.store.all().find(({ properties }) => properties.clientId);
    if (identity && requestBody?.properties) requestBody.properties.principalId = identity.properties.principalId;
  },
});
