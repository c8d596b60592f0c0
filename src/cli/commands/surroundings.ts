import type { Invocation } from "../terraform/invocation.ts";
import { refuseSandboxState } from "../terraform/run.ts";

/** Runs a command's work against real Azure or against the sandbox, once that is safe. */
export type Surroundings = <T>(invocation: Invocation, use: (invocation: Invocation) => Promise<T>) => Promise<T>;

export const inAzure: Surroundings = async (invocation, use) => {
  await refuseSandboxState(invocation);
  return use(invocation);
};

export const inSandbox: Surroundings = async (invocation, use) =>
  (await import("../sandbox/run.ts")).runInSandbox(invocation, use);
