import type { ResourceType } from "../core/family.ts";
import { plainType } from "../core/plain-type.ts";

const plain = plainType("Microsoft.Compute/availabilitySets");

/** Stored as it is sent. Its specification has no 201 and no operation to poll, and clients refuse either. */
export const availabilitySet: ResourceType = {
  ...plain,
  operations: { ...plain.operations, create: { status: 200 }, update: { status: 200 } },
};
