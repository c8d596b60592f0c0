import { randomUUID } from "node:crypto";
import { linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { SandboxError } from "../core/errors.ts";

const LOCK_VERSION = 1;

/** The process that has a data file open, and the port of its proxy. */
export interface Holder {
  pid: number;
  port: number;
}

export class SandboxInUseError extends SandboxError {
  constructor(
    dataFile: string,
    readonly holder: Holder,
  ) {
    super(
      `Process ${holder.pid} is using the sandbox in ${dataFile}. Wait for it or stop it; if it is not a sandbox, delete ${dataFile}.lock.`,
    );
  }
}

/** Takes the data file for this process, and returns the function that gives it back. */
export function lockDataFile(dataFile: string, port: number): () => void {
  const path = `${dataFile}.lock`;
  const holder = acquire(path, JSON.stringify({ version: LOCK_VERSION, pid: process.pid, port }));
  if (holder) throw new SandboxInUseError(dataFile, holder);
  return () => rmSync(path, { force: true });
}

/** Returns the live holder, or nothing once the lock is ours. */
function acquire(path: string, content: string): Holder | undefined {
  while (!createWhole(path, content)) {
    const holder = holderOf(path);
    if (!holder) continue;
    if (isAlive(holder.pid)) return holder;
    // A dead process's lock is removed under a lock of its own, or one taker could remove another's new lock.
    const guard = `${path}.${holder.pid}`;
    const rival = acquire(guard, content);
    if (rival) return rival;
    if (holderOf(path)?.pid === holder.pid) rmSync(path);
    rmSync(guard);
  }
  return undefined;
}

/** A hard link appears with all its content or not at all, so nobody reads half a lock. */
function createWhole(path: string, content: string): boolean {
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, content);
  try {
    linkSync(draft, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}

function holderOf(path: string): Holder | undefined {
  try {
    const { version, pid, port } = JSON.parse(readFileSync(path, "utf8"));
    if (version === LOCK_VERSION && pid > 0) return { pid, port };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
  }
  throw new SandboxError(`${path} is damaged or from a newer Holdfast. Delete it if no sandbox is running.`);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
