import type { Family } from "../core/family.ts";
import { policyMachine, restoreMachine } from "./actors.ts";
import { availabilitySet } from "./availability-set.ts";
import { extension } from "./extension.ts";
import { machine } from "./machine.ts";

export const machines: Family = {
  types: [machine, extension, availabilitySet],
  actors: [restoreMachine, policyMachine],
};
