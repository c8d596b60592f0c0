import { resolve } from "node:path";
import type { Arguments } from "./invocation.ts";
import { savedChanges } from "./saved-changes.ts";

/** As our part of a planned change's `private` lists them. */
const HEIRS = /"heirs":\["([\da-f",]+)"\]/;

/** What a saved plan says of its entries' owners, as tokens. None when it is encrypted. */
export function heirsOfPlan({ directory, operands: [operand = ""] }: Arguments): Set<string> {
  const changes = savedChanges(resolve(directory, operand)) ?? [];
  return new Set(changes.flatMap(({ privateState }) => HEIRS.exec(privateState)?.[1]?.split('","') ?? []));
}
