import { parse } from "@cdktf/hcl2json";
import type { BlockSchema, ProviderSchemas, ValueType } from "../../src/protocol/schema.ts";

/** The engine handles these alike for every type. */
const COMMON = new Set(["id", "timeouts"]);

/** The arguments of the given types, nested ones too, that none of the configurations sets. */
export async function unsetArguments(schemas: Pick<ProviderSchemas, "resources" | "dataSources">, hcl: string[]) {
  const set = new Set<string>();
  for (const text of hcl) {
    const { resource = {}, data = {} } = await parse("case.tf", text);
    for (const [prefix, types] of [
      ["", resource],
      ["data.", data],
    ]) {
      for (const [type, blocks] of Object.entries<object>(types)) collect(set, prefix + type, Object.values(blocks));
    }
  }
  const all = [
    ...Object.entries(schemas.resources).flatMap(([type, { block }]) => blockArguments(type, block)),
    ...Object.entries(schemas.dataSources).flatMap(([type, { block }]) => blockArguments(`data.${type}`, block)),
  ];
  return all.filter((path) => !set.has(path));
}

function collect(set: Set<string>, path: string, value: unknown) {
  if (value === null) return;
  set.add(path);
  if (typeof value !== "object") return;
  for (const [key, member] of Object.entries(value)) {
    const isSyntax = Array.isArray(value) || key === "dynamic" || (key === "content" && "for_each" in value);
    collect(set, isSyntax ? path : `${path}.${key}`, member);
  }
}

function blockArguments(path: string, { attributes, blocks }: BlockSchema, nested = false): string[] {
  const counts = ([name]: [string, unknown]) => nested || !COMMON.has(name);
  return [
    path,
    ...Object.entries(attributes)
      .filter(counts)
      .filter(([, { required, optional }]) => required || optional)
      .flatMap(([name, { type }]) => attributeArguments(`${path}.${name}`, type)),
    ...Object.entries(blocks)
      .filter(counts)
      .flatMap(([name, { block }]) => blockArguments(`${path}.${name}`, block, true)),
  ];
}

/** Some attributes are written as blocks. Their type does not say which members are computed, but those are ids. */
function attributeArguments(path: string, type: ValueType): string[] {
  if (typeof type === "string" || type[0] === "tuple") return [path];
  if (type[0] !== "object") return attributeArguments(path, type[1]);
  const members = Object.entries(type[1]).filter(([name]) => name !== "id");
  return [path, ...members.flatMap(([name, member]) => attributeArguments(`${path}.${name}`, member))];
}
