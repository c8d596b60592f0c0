import type { Family } from "../definition/definition.ts";
import { roleAssignment } from "./role-assignment.ts";
import { userAssignedIdentity, userAssignedIdentityData } from "./user-assigned.ts";

export const identity: Family = {
  resources: [userAssignedIdentity, roleAssignment],
  dataSources: [userAssignedIdentityData],
};
