import type { Reply } from "./call.ts";
import { type Doc, sameText } from "./json.ts";

/** A mistake by whoever runs the sandbox. The message names the cause and the fix, and needs no stack trace. */
export class SandboxError extends Error {}

/** Azure's refusal of a request. Throw it from any hook or handler. */
export class ArmError extends SandboxError {
  constructor(
    readonly status: number,
    readonly code: string,
    readonly text: string,
    readonly extra: { details?: Doc[]; headers?: Record<string, string> } = {},
  ) {
    super(`${text} (${status} ${code})`);
  }

  get error(): Doc {
    return { code: this.code, message: this.text, ...(this.extra.details && { details: this.extra.details }) };
  }

  get reply(): Reply {
    return { status: this.status, headers: this.extra.headers, body: { error: this.error } };
  }
}

export function badRequest(code: string, message: string): ArmError {
  return new ArmError(400, code, message);
}

/** Azure accepts an enum in any case and answers with its own spelling. */
export function oneOf(value: unknown, allowed: readonly string[], field: string, code = "InvalidParameter"): string {
  const match = allowed.find((choice) => sameText(choice, value));
  if (match !== undefined) return match;
  throw badRequest(code, `${field} is ${JSON.stringify(value) ?? "missing"}; it must be one of ${allowed.join(", ")}.`);
}
