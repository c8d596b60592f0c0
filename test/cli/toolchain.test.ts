import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { ensureProgram, install } from "../../src/cli/toolchain/install.ts";
import { officialProvider, TERRAFORM, TERRAGRUNT, type Tool } from "../../src/cli/toolchain/tools.ts";
import { onCleanup, temporaryDirectory } from "../support/cleanup.ts";

const script = (version: string) => `#!/bin/sh\necho "Terraform v${version}"\n`;
const sha256 = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");

/** The tool as a loopback server publishes it, and a machine with no conda client on its PATH. */
async function published(tool: Tool, bytes: Uint8Array, checksum = sha256(bytes)) {
  const files = {
    [`/${tool.release.file}`]: bytes,
    [`/${tool.release.checksums}`]: `${"0".repeat(64)}  other.zip\n${checksum}  ${tool.release.file}\n`,
  };
  const server = createServer(({ url = "" }, response) => response.writeHead(files[url] ? 200 : 404).end(files[url]));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const toolbox = { directory: temporaryDirectory(), env: { PATH: temporaryDirectory() } };
  return { tool: { ...tool, release: { ...tool.release, url } }, toolbox };
}

const terraformZip = zipSync({ terraform: strToU8(script("1.15.5")), "LICENSE.txt": strToU8("text") });

test("parallel installs from the makers' release end with one whole copy", async () => {
  const { tool, toolbox } = await published(TERRAFORM, terraformZip);
  const paths = await Promise.all([1, 2, 3].map(() => ensureProgram(tool, "1.15.0", toolbox)));
  expect(new Set(paths).size).toBe(1);
  expect(execFileSync(paths[0], { encoding: "utf8" })).toBe("Terraform v1.15.5\n");
  expect(readdirSync(toolbox.directory)).toEqual(["terraform-1.15.5"]);
});

test("a program on PATH is used only when it is new enough", async () => {
  const { tool, toolbox } = await published(TERRAFORM, terraformZip);
  const onPath = join(toolbox.env.PATH, "terraform");
  writeFileSync(onPath, script("1.9.8"), { mode: 0o755 });
  expect(await ensureProgram(tool, "1.6.0", toolbox)).toBe(onPath);
  expect(await ensureProgram(tool, "1.15.0", toolbox)).toBe(join(toolbox.directory, "terraform-1.15.5/terraform"));
});

test("a download that fails its checksum, or is not there, installs nothing", async () => {
  const { tool, toolbox } = await published(TERRAFORM, terraformZip, sha256(strToU8("another file")));
  await expect(install(tool, toolbox)).rejects.toThrow(/does not match its published checksum/);
  const missing = { ...tool, release: { ...tool.release, checksums: "absent" } };
  await expect(install(missing, toolbox)).rejects.toThrow(/Cannot download .*HTTP 404/);
  const unlisted = { ...tool, release: { ...tool.release, file: "terraform_plan9.zip" } };
  await expect(install(unlisted, toolbox)).rejects.toThrow(/lists no terraform_plan9.zip/);
  expect(readdirSync(toolbox.directory)).toEqual([]);
});

test("the provider becomes a mirror for both registries, and a bare executable is installed as it is", async () => {
  const zip = zipSync({ "terraform-provider-azurerm_v4.59.0_x5": strToU8("provider") });
  const provider = await published(officialProvider("4.59.0"), zip);
  const mirror = await install(provider.tool, provider.toolbox);
  expect(readdirSync(mirror)).toEqual(["registry.opentofu.org", "registry.terraform.io"]);
  expect(provider.tool.paths.map((path) => readFileSync(join(mirror, path), "utf8"))).toEqual(["provider", "provider"]);

  const { tool, toolbox } = await published(TERRAGRUNT, strToU8(script("1.0.6")));
  expect(execFileSync(await ensureProgram(tool, "1.0.0", toolbox), { encoding: "utf8" })).toContain("1.0.6");
});
