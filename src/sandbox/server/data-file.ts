import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod/mini";
import type { Cloud, CloudData } from "../core/cloud.ts";
import { SandboxError } from "../core/errors.ts";
import { lockDataFile } from "./lock.ts";

const FORMAT = "holdfast-sandbox";
const VERSION = 1;

const anyObject = z.looseObject({});
const header = z.object({ format: z.literal(FORMAT), version: z.number() });
const content = z.object({
  resources: z.array(z.looseObject({ id: z.string(), name: z.string(), type: z.string(), properties: anyObject })),
  tables: z.record(z.string(), z.array(z.tuple([z.string(), anyObject]))),
  operations: z.array(z.looseObject({ id: z.string(), resourceId: z.string(), endsAt: z.number(), style: anyObject })),
});

/** A data file that this process has locked. */
export interface DataFile {
  data?: CloudData;
  /** Writes the file, if anything has changed. */
  save(cloud: Cloud): void;
  release(): void;
}

export function openDataFile(path: string, port: number): DataFile {
  const release = explained(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    return lockDataFile(path, port);
  });
  let savedRevision = 0;
  function save(cloud: Cloud): void {
    if (cloud.store.revision === savedRevision) return;
    explained(path, () => {
      writeFileSync(`${path}.tmp`, JSON.stringify({ format: FORMAT, version: VERSION, ...cloud.toJSON() }), {
        mode: 0o600,
      });
      renameSync(`${path}.tmp`, path);
    });
    savedRevision = cloud.store.revision;
  }
  try {
    return { data: existsSync(path) ? explained(path, () => read(path)) : undefined, save, release };
  } catch (error) {
    release();
    throw error;
  }
}

/** Deletes a data file, even a damaged one, unless a sandbox has it open. Returns whether there was one. */
export function resetDataFile(path: string): boolean {
  if (!existsSync(path)) return false;
  const release = explained(path, () => lockDataFile(path, 0));
  try {
    explained(path, () => rmSync(path));
  } finally {
    release();
  }
  return true;
}

function read(path: string): CloudData {
  const damaged = (why: string): SandboxError =>
    new SandboxError(
      `The sandbox's data file ${path} is damaged (${why}) and was left as it is. Restore it, or run "holdfast sandbox reset".`,
    );
  const text = new TextDecoder().decode(readFileSync(path));
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    throw damaged("it is not JSON");
  }
  const version = header.safeParse(parsed).data?.version;
  if (version === undefined) throw damaged("it is not a sandbox's file");
  if (version > VERSION) {
    throw new SandboxError(
      `${path} is from a newer Holdfast (format ${version}; this one reads ${VERSION}) and was left as it is. Upgrade Holdfast.`,
    );
  }
  const issue = content.safeParse(parsed).error?.issues[0];
  if (issue) throw damaged(`${issue.path.join(".")} is not valid`);
  return parsed as CloudData;
}

function explained<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof SandboxError) throw error;
    throw new SandboxError(`The sandbox cannot use its data file ${path}: ${(error as Error).message}`, {
      cause: error,
    });
  }
}
