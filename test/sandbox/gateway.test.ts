import { expect, test } from "vitest";
import { addSurroundings, gatewayId, PUBLIC_IP_ID, subnetId } from "../support/gateway.ts";
import { arm, GROUP, location, sandboxWithGroup } from "./client.ts";

const ID = gatewayId("main");
const to = (path: string) => ({ id: `${ID}/${path}` });
const one = (name: string, properties = {}) => [{ name, properties }];

function body(more = {}) {
  return {
    location,
    properties: {
      sku: { name: "Standard_v2", tier: "Standard_v2", capacity: 2 },
      gatewayIPConfigurations: one("subnet", { subnet: { id: subnetId(0) } }),
      frontendIPConfigurations: one("public", { publicIPAddress: { id: PUBLIC_IP_ID } }),
      frontendPorts: one("http", { port: 80 }),
      backendAddressPools: one("ours"),
      backendHttpSettingsCollection: one("ours", { port: 80, protocol: "Http" }),
      httpListeners: one("ours", {
        protocol: "Http",
        hostName: "ours.example.com",
        frontendIPConfiguration: to("frontendIPConfigurations/public"),
        frontendPort: to("frontendPorts/HTTP"),
      }),
      requestRoutingRules: one("ours", {
        priority: 19_000,
        httpListener: to("httpListeners/ours"),
        backendAddressPool: to("backendAddressPools/ours"),
        backendHttpSettings: to("backendHttpSettingsCollection/ours"),
      }),
      ...more,
    },
  };
}

async function withGateway(more = {}) {
  const sandbox = await sandboxWithGroup();
  await addSurroundings(sandbox);
  await sandbox.request("PUT", ID, body(more));
  return { sandbox, names: (list: string) => sandbox.get(ID).properties[list].map(({ name }) => name) };
}

test("a gateway whose parts do not fit is refused, and stays as it was", async () => {
  const { sandbox } = await withGateway();
  const before = sandbox.get(ID);
  const refusals = {
    InvalidResourceReference: { frontendPorts: one("other", { port: 80 }) },
    DuplicateResourceName: { backendAddressPools: [...one("ours"), ...one("OURS")] },
    UsingSamePortNumber: { frontendPorts: [...one("http", { port: 80 }), ...one("again", { port: 80 })] },
    DataOrKeyVaultSecretIdMustBeSpecified: { sslCertificates: one("new") },
    RequiresUserAssignedIdentity: { sslCertificates: one("new", { keyVaultSecretId: "https://a/secrets/b" }) },
    EitherCapacityOrAutoscale: { autoscaleConfiguration: { minCapacity: 1 } },
    SubnetCannotBeChanged: { gatewayIPConfigurations: one("subnet", { subnet: { id: subnetId(1) } }) },
  };
  for (const [code, change] of Object.entries(refusals)) {
    await expect(sandbox.request("PUT", ID, body(change))).rejects.toThrow(code);
  }
  await expect(sandbox.request("DELETE", subnetId(0))).rejects.toThrow("InUseSubnetCannotBeDeleted");
  expect(sandbox.get(ID)).toEqual(before);
});

test("the ingress controller supersedes a running write, and deletes all but certificates and used ports", async () => {
  const { sandbox, names } = await withGateway({
    sslCertificates: one("ours", { data: "b3Vycw==" }),
    rewriteRuleSets: [...one("ours"), ...one("crd-gone")],
  });
  const { headers } = await arm(sandbox, "PATCH", ID, { tags: { team: "edge" } });
  await sandbox.act("agic", { gateway: "main", ingress: ["shop.example.com", "shop.example.com/api"], tls: true });
  expect((await arm(sandbox, "GET", headers["azure-asyncoperation"])).body).toMatchObject({
    status: "Canceled",
    error: { details: [{ code: "CanceledAndSupersededDueToAnotherOperation" }] },
  });
  expect(names("backendAddressPools")).toEqual([
    "defaultaddresspool",
    "pool-default-api-80-bp-80",
    "pool-default-shop-80-bp-80",
  ]);
  expect(names("frontendPorts")).toEqual(["fp-443", "http"]);
  expect(names("rewriteRuleSets")).toEqual(["ours"]);
  expect(Object.keys(sandbox.get(ID).tags)).toEqual(["team", "managed-by-k8s-ingress", "ingress-for-aks-cluster-id"]);

  await sandbox.act("agic", { gateway: "main" });
  expect(names("frontendPorts")).toEqual(["http"]);
  expect(names("sslCertificates")).toEqual(["cert-default-shop-tls", "ours"]);
  expect(sandbox.get(ID).properties.requestRoutingRules).toMatchObject([{ properties: { priority: 19_500 } }]);
});

test("in shared mode it keeps what serves a prohibited host; with kubenet it attaches the route table", async () => {
  const { sandbox, names } = await withGateway();
  const table = `${GROUP}/providers/Microsoft.Network/routeTables/pods`;
  await sandbox.request("PUT", table, { location });
  const args = { gateway: "main", ingress: "shop.example.com", prohibit: "ours.example.com", routeTable: "pods" };
  await sandbox.act("agic", args);
  for (const list of ["httpListeners", "backendAddressPools", "backendHttpSettingsCollection"]) {
    expect(names(list)).toContain("ours");
  }
  expect(sandbox.get(ID).properties.requestRoutingRules.map(({ properties }) => properties.priority)).toEqual([
    19_000, 19_005,
  ]);
  expect(sandbox.get(subnetId(0)).properties.routeTable.id).toBe(table);
});
