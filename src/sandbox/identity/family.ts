import type { Family } from "../core/family.ts";
import { roleAssignment } from "./role-assignments.ts";
import { roleDefinitionRoutes } from "./role-definitions.ts";
import { userAssignedIdentity } from "./user-assigned.ts";

export const identities: Family = { types: [userAssignedIdentity, roleAssignment], routes: roleDefinitionRoutes };
