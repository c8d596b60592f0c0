import type { Family } from "../definition/definition.ts";
import { securityGroup, securityGroupData, securityRule } from "./security-group.ts";

export const network: Family = {
  resources: [securityGroup, securityRule],
  dataSources: [securityGroupData],
};
