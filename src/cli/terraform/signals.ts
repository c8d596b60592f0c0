import { spawn } from "node:child_process";
import { isatty } from "node:tty";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/**
 * Keeps us alive for as long as the CLI is, and sees that each signal reaches it exactly once: Terraform stops
 * cleanly at the first interrupt, and abandons its work at the second. Returns the function that ends the relay.
 */
export function relaySignals(send: (signal: NodeJS.Signals) => void): () => void {
  // A Windows console sends Ctrl-C to every process, and `kill` there cannot be caught.
  let dismissWitness = process.platform === "win32" ? undefined : startWitness();
  const sentToGroup = new Set<NodeJS.Signals | null>();
  const relay = (signal: NodeJS.Signals): void => {
    if (!dismissWitness) return;
    void dismissWitness().then((seen) => {
      // Two signals can reach us in another order than they were sent in, so what the witness saw is kept.
      if (!sentToGroup.add(seen).delete(signal)) send(signal);
    });
    dismissWitness = startWitness();
  };
  for (const signal of SIGNALS) process.on(signal, relay);
  return () => {
    for (const signal of SIGNALS) process.off(signal, relay);
    void dismissWitness?.();
  };
}

/**
 * Ctrl-C goes to the whole process group and `kill` to us alone, and Node does not say which it was. So an idle
 * shell waits in the group. The result ends its input, and gives the signal that it had died of, if any.
 */
function startWitness(): () => Promise<NodeJS.Signals | null> {
  const witness = spawn("/bin/sh", ["-c", "read line"], { stdio: ["pipe", "ignore", "ignore"] });
  const ended = new Promise<NodeJS.Signals | null>((resolve) => {
    witness.on("exit", (_code, signal) => resolve(signal));
    // Without a shell, as in a minimal container, a terminal is the only likely source of a signal to the group.
    witness.on("error", () => resolve(isatty(0) ? "SIGINT" : null));
  });
  return () => {
    witness.stdin.destroy();
    return ended;
  };
}
