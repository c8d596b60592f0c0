import { expect, test } from "vitest";
import { succeeded } from "../support/command.ts";
import { CLIS, createProject } from "../support/project.ts";

const mixed = (tag: string) => `
resource "azurerm_resource_group" "main" {
  name     = "main"
  location = "westeurope"
}
resource "azurerm_application_security_group" "web" {
  name                = "web"
  location            = azurerm_resource_group.main.location
  resource_group_name = azurerm_resource_group.main.name
  tags                = { stage = "${tag}" }
}
resource "azurerm_network_security_group" "web" {
  name                = provider::azurerm::parse_resource_id(azurerm_application_security_group.web.id).resource_name
  location            = azurerm_resource_group.main.location
  resource_group_name = azurerm_resource_group.main.name
  tags                = { stage = "${tag}" }
}
data "azurerm_application_security_group" "web" {
  name                = azurerm_application_security_group.web.name
  resource_group_name = azurerm_resource_group.main.name
}
terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}`;

const network = (subscription: string, type: string) =>
  `/subscriptions/${subscription}/resourceGroups/main/providers/Microsoft.Network/${type}/web`;

test.concurrent.each(CLIS)(
  "%s: native and forwarded types go from the official provider to Holdfast and back",
  async (cli) => {
    const project = await createProject({ cli, official: true, hcl: mixed("one") });
    const { sandbox } = project;
    await project.official.apply();
    expect((await project.plan()).changes).toEqual({});

    project.write(mixed("two"));
    sandbox.requests.length = 0;
    await project.apply();
    for (const type of ["applicationSecurityGroups", "networkSecurityGroups"]) {
      expect(sandbox.get(network(sandbox.subscriptionId, type)).tags).toEqual({ stage: "two" });
    }
    expect((await project.official.plan()).changes).toEqual({});
  },
);

test.concurrent("the oldest 4.x on offer keeps two subscriptions apart, after a real init", async () => {
  const project = await createProject({ official: "4.59.0" });
  const [first, second] = project.sandbox.subscriptionIds;
  project.write(mixed("one"), "stack/main.tf");
  project.write(`
    provider "azurerm" {
      alias           = "other"
      subscription_id = "${second}"
      features {}
    }
    module "first" { source = "./stack" }
    module "second" {
      source    = "./stack"
      providers = { azurerm = azurerm.other }
    }`);
  project.write("", ".terraform.lock.hcl");
  await project.init();
  expect(project.read(".terraform.lock.hcl")).toContain("h1:");

  await project.apply();
  for (const subscription of [first, second]) {
    expect(project.sandbox.ids()).toContain(network(subscription, "applicationSecurityGroups"));
    expect(project.sandbox.ids()).toContain(network(subscription, "networkSecurityGroups"));
  }
  await project.destroy();
  expect(project.sandbox.ids()).toEqual([]);
});

test.concurrent("import by identity generates configuration for native and forwarded types", async () => {
  const project = await createProject({ official: true });
  const { sandbox } = project;
  const forwarded = network(sandbox.subscriptionId, "applicationSecurityGroups");
  await sandbox.request("PUT", `/subscriptions/${sandbox.subscriptionId}/resourceGroups/main`, {
    location: "westeurope",
  });
  await sandbox.request("PUT", forwarded, { location: "westeurope" });
  project.write(`
    import {
      to       = azurerm_resource_group.main
      identity = { name = "main", subscription_id = "${sandbox.subscriptionId}" }
    }
    import {
      to = azurerm_application_security_group.web
      id = "${forwarded}"
    }`);
  const plan = await project.plan("-generate-config-out=generated.tf");
  expect(plan.changes).toEqual({
    "azurerm_resource_group.main": "import",
    "azurerm_application_security_group.web": "import",
  });
  expect(project.read("generated.tf").match(/location += "westeurope"/g)).toHaveLength(2);

  await project.apply();
  const shown = JSON.parse(succeeded(await project.run(["show", "-json"])).stdout);
  expect(shown.values.root_module.resources.map(({ identity }) => identity.name).sort()).toEqual(["main", "web"]);
});
