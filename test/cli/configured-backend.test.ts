import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { configuredBackend } from "../../src/cli/sandbox/configured-backend.ts";
import { temporaryDirectory } from "../support/cleanup.ts";

const block = (text: string) => `terraform {\n  ${text}\n}\n`;

test.for([
  ["a quoted label", { "a.tf": block('backend "azurerm" {}') }, "azurerm"],
  ["a bare label, in OpenTofu's file", { "a.tofu": block("backend s3 {}") }, "s3"],
  ["a cloud block", { "a.tf": block("cloud{\n}") }, "cloud"],
  ["a comment before it", { "a.tf": block('/* prod */ backend "pg" {}') }, "pg"],
  ["strings that look like a comment", { "a.tf": `x = "a/*"\n${block('backend "gcs" {}')}y = "*/b"` }, "gcs"],
  ["JSON with a BOM", { "a.tf.json": '\uFEFF{"terraform": [{"backend": {"http": {}}}]}' }, "http"],
  ["JSON with a cloud block", { "a.tf.json": '{"terraform": {"cloud": {}}}' }, "cloud"],
  ["an override", { "z.tf": block('backend "s3" {}'), "a_override.tf": block('backend "local" {}') }, "local"],
  ["one that is commented out", { "a.tf": block('# backend "s3" {}\n/*\n  backend "s3" {}\n*/') }, undefined],
  ["a resource's own blocks", { "a.tf": 'resource "a" "b" {\n  backend {\n  }\n  backend_pool {\n  }\n}' }, undefined],
  ["a file that Terraform ignores", { "a.tf.bak": block('backend "s3" {}') }, undefined],
] as const)("the backend with %s", ([, files, expected]) => {
  const directory = temporaryDirectory();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  expect(configuredBackend(directory)).toBe(expected);
});
