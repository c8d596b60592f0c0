import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Backend, readIfPresent } from "../terraform/backend.ts";
import { isSandboxState, SANDBOX_LINEAGE } from "./lineage.ts";

/** Where each workspace of a local backend keeps its state, whether or not it has any yet. */
export function workspaceStates({ path, workspaceDirectory }: Backend): string[] {
  const workspaces = existsSync(workspaceDirectory) ? readdirSync(workspaceDirectory) : [];
  return [path, ...workspaces.map((name) => join(workspaceDirectory, name, "terraform.tfstate"))];
}

/** A backup may be all that is left of a real state, and the next write replaces it. */
export function withBackups(states: string[]): string[] {
  return states.flatMap((file) => [file, `${file}.backup`]);
}

/** True when there is nothing in the file to lose. What we cannot read may hold anything. */
export function isEmptyState(file: string): boolean {
  const text = readIfPresent(file)?.toString().trim();
  if (!text) return true;
  try {
    const { resources, outputs = {} } = JSON.parse(text);
    return resources.length === 0 && Object.keys(outputs).length === 0;
  } catch {
    return false;
  }
}

export function isForeignState(file: string): boolean {
  return !isSandboxState(file) && !isEmptyState(file);
}

/** Starts a state with the sandbox's lineage, so that it is marked even if the run is killed. */
export function seedState(file: string): void {
  if (isSandboxState(file) || !isEmptyState(file)) return;
  const seed = { version: 4, serial: 1, lineage: SANDBOX_LINEAGE, outputs: {}, resources: [] };
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(seed));
}

/** Marks a state that Terraform began by itself during a sandbox run. */
export function markState(file: string): void {
  if (!isForeignState(file)) return;
  const text = String(readIfPresent(file));
  writeFileSync(`${file}.marked`, text.replace(/("lineage":\s*)"[^"]*"/, `$1"${SANDBOX_LINEAGE}"`));
  renameSync(`${file}.marked`, file);
}

/** With nothing left in the sandbox's state, the directory is free for real use again. */
export function removeIfEmpty(file: string): void {
  if (isSandboxState(file) && isEmptyState(file)) rmSync(file);
}
