import { expect, test } from "vitest";
import { runTerraform } from "../chaos/terraform.ts";
import { GROUP } from "../support/hcl.ts";
import { createProject } from "../support/project.ts";
import { addRogueRule, nsg, nsgId, rulesInAzure, standaloneRule } from "../support/security-groups.ts";
import { account, accountId } from "../support/storage.ts";

test.concurrent("a create whose answer is lost is recognised before its later steps are written", async () => {
  const project = await createProject({ hcl: GROUP + account("data", 'static_website { index_document = "a" }') });
  const stop = project.sandbox.intercept(async ({ method, path }, next) => {
    if (method !== "PUT" || path !== accountId("data")) return;
    stop();
    await next();
    return "drop";
  });
  expect((await runTerraform(project, "apply")).errors).toBe("");
  expect(project.state("azurerm_storage_account.data").id).toBe(accountId("data"));
});

test.concurrent("a create that Azure took back does not take over what then gets its name", async () => {
  const project = await createProject({ hcl: nsg() + standaloneRule("ssh", 100) });
  const { cloud, intercept } = project.sandbox;
  let attempts = 0;
  intercept(async ({ method, path }, next) => {
    if (method !== "PUT" || !path.endsWith("/ssh")) return;
    if (++attempts === 2) await addRogueRule(project, "ssh");
    const before = structuredClone(cloud.store.find(nsgId(project)));
    await next();
    if (attempts > 1) return;
    cloud.store.save(before);
    cloud.operations.supersede(cloud.operations.running(nsgId(project))[0]);
  });
  expect((await runTerraform(project, "apply")).errors).toContain("already exists");
  expect(rulesInAzure(project)).toEqual({ ssh: "*" });
  expect(project.instances()["azurerm_network_security_rule.ssh"]).toBeUndefined();
});
