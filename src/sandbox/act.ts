import { setTimeout as sleep } from "node:timers/promises";
import type { ActorArguments } from "./core/actor.ts";
import { startSandbox } from "./sandbox.ts";
import { actOnPort, NoSandboxError } from "./server/control.ts";
import { SandboxInUseError } from "./server/lock.ts";

const ATTEMPTS = 50;
const PAUSE_MS = 100;

/** Runs an actor on a data file: through the process that has it open, or else directly. */
export async function actOnFile(dataFile: string, name: string, args: ActorArguments): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    let inUse: SandboxInUseError;
    try {
      const sandbox = await startSandbox({ dataFile });
      return await sandbox.act(name, args).finally(sandbox.close);
    } catch (error) {
      if (!(error instanceof SandboxInUseError)) throw error;
      inUse = error;
    }
    try {
      return await actOnPort(inUse.holder.port, name, args);
    } catch (error) {
      // The holder may have been on its way out.
      if (!(error instanceof NoSandboxError)) throw error;
      if (attempt === ATTEMPTS) throw inUse;
    }
    await sleep(PAUSE_MS);
  }
}
