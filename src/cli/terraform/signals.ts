import { type ChildProcess, spawn } from "node:child_process";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/**
 * Keeps us alive for as long as the child is, and sees that each signal reaches it exactly once: Terraform stops
 * cleanly at the first interrupt, and abandons its work at the second. Returns the function that ends the relay.
 */
export function relaySignals(child: ChildProcess): () => void {
  // A Windows console sends Ctrl-C to every process, and `kill` there cannot be caught.
  let witness = process.platform === "win32" ? undefined : startWitness();
  const relay = (signal: NodeJS.Signals): void => {
    if (!witness) return;
    const asked = witness;
    witness = startWitness();
    void asked.wasSignalled().then((signalled) => {
      if (!signalled) child.kill(signal);
    });
  };
  for (const signal of SIGNALS) process.on(signal, relay);
  return () => {
    for (const signal of SIGNALS) process.off(signal, relay);
    void witness?.wasSignalled();
  };
}

/**
 * Ctrl-C goes to the whole process group and `kill` to us alone, and Node does not say which it was. So an idle
 * shell waits in the group: if it is still there to see the end of its input, the signal was ours alone.
 */
function startWitness(): { wasSignalled(): Promise<boolean> } {
  const witness = spawn("/bin/sh", ["-c", "read line"], { stdio: ["pipe", "ignore", "ignore"] });
  const signalled = new Promise<boolean>((resolve) => {
    witness.on("exit", (_code, signal) => resolve(signal !== null));
    // Without a shell, as in a minimal container, a terminal is the only likely source of a signal to the group.
    witness.on("error", () => resolve(process.stdin.isTTY));
  });
  return {
    wasSignalled: () => {
      witness.stdin.destroy();
      return signalled;
    },
  };
}
