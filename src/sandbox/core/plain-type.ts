import type { ResourceType } from "./family.ts";
import { type Doc, mergePatch } from "./json.ts";

/** A type that the sandbox has no model of. It keeps what it is sent, with no defaults, checks or actions. */
export function plainType(type: string): ResourceType {
  return {
    type,
    untracked: type.split("/").length > 2,
    operations: {
      create: { status: 201, poll: "async", instant: true },
      update: { status: 200, poll: "async", instant: true },
      patch: { status: 200 },
      delete: { status: 200 },
    },
    put: ({ body }): Doc => body,
    patch: ({ body, previous }): Doc => ({ ...mergePatch(previous, body), tags: body.tags }),
  };
}
