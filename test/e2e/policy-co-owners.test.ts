import { expect, test } from "vitest";
import { linesIn, namesIn, POLICY } from "../policy/support.ts";
import { addSurroundings, entry, gateway, gatewayId } from "../support/gateway.ts";
import { GROUP, IN_GROUP } from "../support/hcl.ts";
import { createProject } from "../support/project.ts";
import { account, accountId } from "../support/storage.ts";

test.concurrent("a gateway that AGIC runs has an empty plan, and stays whole through our updates", async () => {
  const project = await createProject({ hcl: gateway() });
  const { sandbox } = project;
  const id = gatewayId("main");
  await addSurroundings(sandbox);
  project.write("trust: [agic]", POLICY);
  await project.apply();

  // Until the controller has tagged it, the configuration is in charge of everything.
  project.write(gateway(entry("backend_address_pool", "second")));
  await project.apply();
  expect(namesIn(sandbox, id, "backendAddressPools")).toEqual(["placeholder", "second"]);

  await sandbox.act("agic", { gateway: "main", ingress: ["shop.example.com", "shop.example.com/api"], tls: true });
  expect(await project.plan()).toMatchObject({ changes: {}, warnings: "" });
  const report = await project.holdfast(["drift", "--json"]);
  expect(report.exitCode, report.output).toBe(0);
  const { items } = JSON.parse(report.stdout).resources[0];
  expect(new Set(items.map(({ writer, acceptedBy }) => `${writer} ${acceptedBy}`))).toEqual(new Set(["AGIC policy"]));

  const lists = [
    "backendAddressPools",
    "frontendPorts",
    "httpListeners",
    "probes",
    "requestRoutingRules",
    "sslCertificates",
  ];
  const held = () => lists.map((list) => namesIn(sandbox, id, list));
  const before = held();
  project.write(gateway(entry("rewrite_rule_set", "ours"), { maxCapacity: 20 }));
  await project.apply();
  expect(held()).toEqual(before);
  expect(before.flat()).not.toContain("placeholder");
  expect(sandbox.get(id).properties.autoscaleConfiguration.maxCapacity).toBe(20);
  expect(namesIn(sandbox, id, "rewriteRuleSets")).toEqual(["ours"]);
  expect(sandbox.get(id).tags).toHaveProperty("managed-by-k8s-ingress");

  project.write(gateway("", { maxCapacity: 20 }));
  await project.apply();
  expect(namesIn(sandbox, id, "rewriteRuleSets")).toEqual([]);
});

test.concurrent("AKS's routes and Defender's entry stay, and a stray route or address is reported and goes", async () => {
  const firewall = 'network_rules {\ndefault_action = "Deny"\nip_rules = ["198.51.100.7"]\n}';
  const project = await createProject({
    hcl: `${GROUP} ${account("files", firewall)}
      resource "azurerm_route_table" "nodes" {
        ${IN_GROUP}
        name = "nodes"
        ${entry("route", "out", { address_prefix: "0.0.0.0/0", next_hop_type: "None" })}
      }`,
  });
  const { sandbox } = project;
  project.write("trust: [aks]\n", POLICY);
  await project.apply();
  const table = project.state("azurerm_route_table.nodes").id;
  await sandbox.act("aks-routes", { routeTable: "nodes" });
  await sandbox.act("defender", { account: "files" });
  const properties = { addressPrefix: "203.0.113.0/24", nextHopType: "Internet" };
  await sandbox.request("PUT", `${table}/routes/bypass`, { properties });
  await sandbox.act("portal", {
    resource: "files",
    append: ['properties.networkAcls.ipRules={"value":"203.0.113.9","action":"Allow"}'],
  });

  const { findings, resources } = JSON.parse((await project.holdfast(["drift", "--json"])).stdout);
  expect(findings).toBe(2);
  expect(resources.map(({ items }) => items)).toMatchObject([
    [{ path: 'route["bypass"]', outranks: ["out"], next: "remove" }, { writer: "AKS" }, { writer: "AKS" }],
    [
      { path: 'network_rules.ip_rules["203.0.113.9"]', grantsAccess: true, next: "remove" },
      { writer: "Microsoft Defender", acceptedBy: "default" },
    ],
  ]);

  const address = (await project.plan()).diagnostics.find(({ summary }) => summary.includes("203.0.113.9"));
  project.write(`trust: [aks]\n${linesIn(address.detail)}`, POLICY);
  await project.apply();
  expect(namesIn(sandbox, table, "routes").map((name) => name.slice(0, 3))).toEqual(["aks", "aks", "out"]);
  expect(sandbox.get(accountId("files")).properties.networkAcls.ipRules).toHaveLength(2);
});
