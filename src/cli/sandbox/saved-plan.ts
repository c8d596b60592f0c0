import { resolve } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { CommandError } from "../errors.ts";
import { readIfPresent } from "../terraform/backend.ts";
import type { Arguments } from "../terraform/invocation.ts";
import { SANDBOX_LINEAGE } from "./lineage.ts";

/** A saved plan carries its own state and backend settings, so it is applied only where it was made. */
export function refuseStrayPlan({ command, directory, operands }: Arguments, inSandbox: boolean): void {
  if (command !== "apply" || operands[0] === undefined) return;
  const file = resolve(directory, operands[0]);
  const lineage = lineageOfPlan(file);
  if (lineage === undefined || (lineage === SANDBOX_LINEAGE) === inSandbox) return;
  throw new CommandError(
    inSandbox
      ? `${file} was not planned in the sandbox. Plan again there, and apply that plan.`
      : `${file} was planned in the sandbox, so it does not describe real Azure. Plan again, and apply that plan.`,
  );
}

/** Undefined for what is not a plain plan file. The CLI has the better words for that. */
function lineageOfPlan(file: string): string | undefined {
  try {
    return JSON.parse(strFromU8(readPlanEntry(file, "tfstate") ?? new Uint8Array())).lineage;
  } catch {
    return undefined;
  }
}

/** One file of a saved plan, which is a zip archive unless it is encrypted. */
export function readPlanEntry(file: string, entry: string): Uint8Array | undefined {
  try {
    return unzipSync(readIfPresent(file) ?? new Uint8Array(), { filter: ({ name }) => name === entry })[entry];
  } catch {
    return undefined;
  }
}
