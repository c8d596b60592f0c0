import { expect, test } from "vitest";
import { namesIn, POLICY } from "../policy/support.ts";
import { addSurroundings, entry, gateway, gatewayId } from "../support/gateway.ts";
import { createProject } from "../support/project.ts";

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
