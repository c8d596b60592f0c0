import type { Doc } from "../../src/sandbox/core/json.ts";
import type { Resource } from "./model.ts";

class Blocks {
  constructor(readonly bodies: Doc[]) {}
}

/** Marks a value as nested blocks. Any other is written as an argument. */
export const blocks = (...bodies: (Doc | false)[]) => new Blocks(bodies.filter((body) => body !== false));

/** Inline rules, routes and the like. Left out, the last one would be left alone; `[]` removes it. */
export const blocksOrNone = (bodies: Doc[]) => (bodies.length > 0 ? blocks(...bodies) : []);

function linesOf(args: Doc): string[] {
  return Object.entries(args).flatMap(([name, value]) => {
    if (!(value instanceof Blocks)) return value === undefined ? [] : [`${name} = ${JSON.stringify(value)}`];
    return value.bodies.flatMap((body) => blockLines(name, body));
  });
}

function blockLines(header: string, body: Doc): string[] {
  return [`${header} {`, ...linesOf(body).map((line) => `  ${line}`), "}"];
}

export function toHcl(resources: Resource[]): string {
  const lines = resources.flatMap(({ address, args }) => blockLines(`resource "${address.replace(".", '" "')}"`, args));
  return `${lines.join("\n")}\n`;
}
