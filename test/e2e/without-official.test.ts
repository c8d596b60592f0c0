import { expect, test } from "vitest";
import { GROUP } from "../support/hcl.ts";
import { createProject } from "../support/project.ts";

test.concurrent("our own schema says what it stands for, and never rewrites another version's state", async () => {
  const required = 'terraform {\n required_providers {\n azurerm = { version = "~> 5.0" }\n}\n}';
  const project = await createProject({ hcl: GROUP + required });
  expect((await project.apply()).warnings).toContain('asks for azurerm "~> 5.0", and gets the behaviour of 4.74.0');

  const state = JSON.parse(project.read("terraform.tfstate"));
  Object.assign(state.resources[0].instances[0].attributes, { added_later: "kept", never_set: "" });
  project.write(JSON.stringify(state), "terraform.tfstate");
  const before = project.instances();
  expect((await project.fails("apply")).errors).toContain("It would lose azurerm_resource_group.added_later.");
  project.write('provider "registry.terraform.io/hashicorp/azurerm" {\n version = "4.80.0"\n}', ".terraform.lock.hcl");
  expect((await project.fails("apply")).errors).toContain("azurerm 4.80.0 must be installed");
  expect(project.instances()).toEqual(before);
});

test.concurrent("a run that may go round Holdfast says so, and is not reported on as Holdfast's", async () => {
  const project = await createProject({ hcl: GROUP });
  // With no cloud block to match this record, the CLI stops before it asks any server.
  project.write(JSON.stringify({ version: 3, backend: { type: "cloud", config: {} } }), ".terraform/terraform.tfstate");
  const notice = "holdfast: with a cloud block, this plan may execute remotely";
  const plan = await project.run(["plan", "-json"]);
  expect(plan.stderr).toContain(notice);
  expect(plan.stdout).not.toContain(notice);
  expect((await project.run(["plan"], { env: { TF_FORCE_LOCAL_BACKEND: "1" } })).stderr).not.toContain(notice);
  expect(await project.holdfast(["drift"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(notice) });
  project.write('provider "registry.example.test/acme/azurerm" {\n version = "4.74.0"\n}', ".terraform.lock.hcl");
  expect((await project.run(["plan"])).stderr).toContain("acme/azurerm is not hashicorp/azurerm");
});
