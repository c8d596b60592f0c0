import type { Family } from "../core/family.ts";
import { securityGroup } from "./security-groups.ts";

export const securityGroups: Family = { types: [securityGroup] };
