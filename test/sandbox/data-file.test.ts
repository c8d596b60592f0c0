import { execFile, spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { actOnFile } from "../../src/sandbox/act.ts";
import { startSandbox } from "../../src/sandbox/sandbox.ts";
import { resetDataFile } from "../../src/sandbox/server/data-file.ts";
import { arm, GROUP, location, NSG, sandboxWithGroup } from "./client.ts";

function newPath() {
  const folder = mkdtempSync(join(tmpdir(), "holdfast-data-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "sandbox.json");
}

test("an answered write survives the death of the process, and its operation is finished", async () => {
  const [dataFile, leftBehind] = [newPath(), newPath()];
  await arm(await sandboxWithGroup({ dataFile }), "PUT", NSG, { location });
  copyFileSync(dataFile, leftBehind);
  const { pid } = spawnSync(process.execPath, ["--version"]);
  writeFileSync(`${leftBehind}.lock`, JSON.stringify({ version: 1, pid, port: 0 }));

  const next = await startSandbox({ dataFile: leftBehind });
  expect(next.get(NSG).properties.provisioningState).toBe("Succeeded");
  await next.close();
  expect(readdirSync(dirname(leftBehind))).toEqual(["sandbox.json"]);
});

test.each([
  ["", /damaged \(it is not JSON\)/],
  ['{"version": 1}', /not a sandbox's file/],
  ['{"format": "holdfast-sandbox", "version": 1, "resources": [{}]}', /damaged \(resources.0.id/],
  ['{"format": "holdfast-sandbox", "version": 2}', /newer Holdfast/],
])("the file %j is refused and left alone, until a reset", async (content, message) => {
  const dataFile = newPath();
  writeFileSync(dataFile, content);
  await expect(startSandbox({ dataFile })).rejects.toThrow(message);
  expect(readFileSync(dataFile, "utf8")).toBe(content);
  expect(resetDataFile(dataFile)).toBe(true);
  expect(readdirSync(dirname(dataFile))).toEqual([]);
});

test("a file that an editor saved with a BOM loads, policies included", async () => {
  const dataFile = newPath();
  await (await sandboxWithGroup({ dataFile })).close();
  await actOnFile(dataFile, "policy-tags", { tags: ["a=1"], enforce: true });
  writeFileSync(dataFile, `\uFEFF${readFileSync(dataFile, "utf8")}\r\n`);
  expect((await sandboxWithGroup({ dataFile })).get(GROUP).tags).toEqual({ a: "1" });
});

test("while a sandbox runs, its file cannot be opened or reset, and actors run inside it", async () => {
  const dataFile = newPath();
  const sandbox = await sandboxWithGroup({ dataFile });
  await expect(startSandbox({ dataFile })).rejects.toThrow(`Process ${process.pid} is using`);
  expect(() => resetDataFile(dataFile)).toThrow("is using");
  await actOnFile(dataFile, "portal", { resource: "rg", set: ["tags.a=1"] });
  expect(sandbox.get(GROUP).tags).toEqual({ a: "1" });
  await expect(actOnFile(dataFile, "portal", { resource: "web", delete: true })).rejects.toThrow('no resource "web"');
});

test("processes that act on one file at once lose nothing", { timeout: 120_000 }, async () => {
  const dataFile = newPath();
  await (await sandboxWithGroup({ dataFile })).close();
  const script = `
    const { actOnFile } = await import(${JSON.stringify(new URL("../../src/sandbox/act.ts", import.meta.url))});
    const [file, name] = process.argv.slice(1);
    for (let n = 0; n < 10; n++) await actOnFile(file, "portal", { resource: "rg", set: "tags." + name + n + "=1" });`;
  const run = (name) =>
    promisify(execFile)(process.execPath, ["--import=tsx", "--input-type=module", "-e", script, dataFile, name]);
  await Promise.all(["a", "b", "c"].map(run));
  expect(Object.keys(JSON.parse(readFileSync(dataFile, "utf8")).resources[0].tags)).toHaveLength(30);
});
