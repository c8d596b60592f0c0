import { type Result, type Started, succeeded } from "./command.ts";

export interface Diagnostic {
  severity: "error" | "warning";
  summary: string;
  detail: string;
  address?: string;
  snippet?: { code: string };
}

export type Action = "create" | "update" | "replace" | "delete" | "read" | "import" | "move" | "remove";

/** What a command reported with `-json`. */
export interface Outcome extends Result {
  /** The planned action for each address that has one: `{}` is an empty plan. */
  changes: Record<string, Action>;
  diagnostics: Diagnostic[];
  /** The summaries and details of all warnings, and of all errors, as text to match against. */
  warnings: string;
  errors: string;
}

export interface Plan extends Outcome {
  /** The saved plan, for `apply(plan.file)`. */
  file: string;
  /** `show -json`, which costs one more run. */
  // biome-ignore lint/suspicious/noExplicitAny: tests look at whatever part they need
  show(): Promise<any>;
}

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  input?: string | null;
}

export type Runner = ReturnType<typeof createRunner>;

let plans = 0;

/** Terraform's commands with one provider. `plan`, `apply` and `destroy` throw, with the output, when they fail. */
export function createRunner(start: (args: string[], options?: RunOptions) => Started) {
  /** Any command, whatever its exit code. */
  const run = (args: string[], options?: RunOptions) => start(args, options).result;
  const outcome = async (command: string, args: string[]) =>
    readOutcome(await run([command, "-json", ...(/apply|destroy/.test(command) ? ["-auto-approve"] : []), ...args]));
  const successful = async (command: string, args: string[]) => {
    const result = await outcome(command, args);
    succeeded(result);
    return result;
  };

  return {
    start,
    run,
    init: async (...args: string[]) => succeeded(await run(["init", "-no-color", ...args])),
    apply: (...args: string[]) => successful("apply", args),
    destroy: (...args: string[]) => successful("destroy", args),
    async plan(...args: string[]): Promise<Plan> {
      const file = `${++plans}.tfplan`;
      const show = async () => JSON.parse(succeeded(await run(["show", "-json", file])).stdout);
      return { ...(await successful("plan", [`-out=${file}`, ...args])), file, show };
    },
    /** A command that must fail. */
    async fails(command: "plan" | "apply" | "destroy", ...args: string[]): Promise<Outcome> {
      const result = await outcome(command, args);
      if (result.exitCode === 0) throw new Error(`${command} should have failed:\n${result.output}`);
      return result;
    },
  };
}

export function readOutcome(result: Result): Outcome {
  const events = result.stdout
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));
  const changes = events
    .filter(({ type }) => type === "planned_change")
    .map(({ change }) => [change.resource.addr, change.action]);
  const diagnostics: Diagnostic[] = events.flatMap(({ diagnostic }) => diagnostic ?? []);
  const text = (wanted: string) =>
    diagnostics
      .filter(({ severity }) => severity === wanted)
      .map(({ summary, detail }) => `${summary}\n${detail}`)
      .join("\n\n");
  const readable = events.map(({ "@message": message, diagnostic }) =>
    [message, diagnostic?.address, diagnostic?.snippet?.code, diagnostic?.detail].filter(Boolean).join("\n    "),
  );
  return {
    ...result,
    output: [...readable, result.stderr].join("\n"),
    changes: Object.fromEntries(changes),
    diagnostics,
    warnings: text("warning"),
    errors: text("error"),
  };
}
