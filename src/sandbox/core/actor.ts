import type { Cloud } from "./cloud.ts";
import { SandboxError } from "./errors.ts";
import type { Doc } from "./json.ts";

export interface ActorArgument {
  /** camelCase. On a command line it is a kebab-case option, unless it is positional. */
  name: string;
  description: string;
  /** `text` is a string, `list` is strings (a repeated option), and `flag` is a boolean. */
  kind: "text" | "list" | "flag";
  /** The value's name in help, such as `PATH=VALUE`. */
  placeholder?: string;
  positional?: boolean;
  required?: boolean;
}

/** Somebody other than Terraform who writes to Azure. */
export interface Actor {
  name: string;
  description: string;
  arguments: ActorArgument[];
  /** Lists arrive as arrays and flags as booleans, given or not. Returns what it did, for a person to read. */
  run(args: Doc, cloud: Cloud): string;
}

export type ActorArguments = Record<string, string | string[] | boolean | undefined>;

/** The argument that most actors start with. `cloud.resolve` turns it into an id. */
export function resourceArgument(name: string, what: string): ActorArgument {
  return { name, description: `${what}: its name or its id`, kind: "text", positional: true, required: true };
}

export function runActor(actors: readonly Actor[], name: string, given: ActorArguments, cloud: Cloud): string {
  const actor = actors.find((candidate) => candidate.name === name);
  if (!actor) throw new SandboxError(`There is no actor "${name}". Choose from: ${namesOf(actors)}.`);
  const unknown = Object.keys(given).find((key) => !actor.arguments.some((argument) => argument.name === key));
  if (unknown) throw new SandboxError(`${name} has no argument "${unknown}". It takes: ${namesOf(actor.arguments)}.`);
  const args = actor.arguments.map((argument) => [argument.name, checked(name, argument, given[argument.name])]);
  return actor.run(Object.fromEntries(args), cloud);
}

/** Splits `NAME=VALUE` at the first `=` that is outside square brackets. */
export function splitAssignment(text: string): [name: string, value: string] {
  const [, name, value] = /^((?:[^=[]|\[[^\]]*\])+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new SandboxError(`"${text}" must have the form NAME=VALUE.`);
  return [name, value];
}

function checked(actor: string, argument: ActorArgument, value: ActorArguments[string]): ActorArguments[string] {
  const values = value === undefined ? [] : [value].flat();
  if (argument.required && values.length === 0) {
    throw new SandboxError(`${actor} needs "${argument.name}" (${argument.description}).`);
  }
  const expected = argument.kind === "flag" ? "boolean" : "string";
  if (values.some((entry) => typeof entry !== expected) || (argument.kind !== "list" && values.length > 1)) {
    throw new SandboxError(
      `"${argument.name}" of ${actor} takes ${argument.kind === "list" ? "strings" : `one ${expected}`}.`,
    );
  }
  if (argument.kind === "list") return values as string[];
  return argument.kind === "flag" ? values[0] === true : values[0];
}

function namesOf(list: readonly { name: string }[]): string {
  return list.map(({ name }) => name).join(", ");
}
