// Writes the policy's JSON Schema and, when it is given the extract, the list of types whose tags update in place.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod/mini";
import { PolicyFile } from "../src/policy/format.ts";

export const SCHEMA_FILE = fileURLToPath(new URL("../schema/holdfast.schema.json", import.meta.url));
const TAGS_FILE = fileURLToPath(new URL("../src/policy/generated/tags-in-place.json", import.meta.url));

export function policySchema(): object {
  return { title: "Holdfast policy (.holdfast.yaml)", ...z.toJSONSchema(PolicyFile, { target: "draft-7" }) };
}

/** The extract lists the types by provider version. */
export function taggedTypes(extract: string): string[] {
  return [...new Set(Object.values<string[]>(JSON.parse(readFileSync(extract, "utf8"))).flat())].sort();
}

function write(file: string, content: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(content, null, 2)}\n`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  write(SCHEMA_FILE, policySchema());
  const extract = process.argv[2];
  if (extract)
    write(
      TAGS_FILE,
      taggedTypes(extract).map((type) => type.replace(/^azurerm_/, "")),
    );
}
