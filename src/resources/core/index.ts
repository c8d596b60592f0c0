import type { Family } from "../definition/definition.ts";
import { clientConfigData, subscriptionData } from "./account.ts";
import { resourceGroup, resourceGroupData } from "./resource-group.ts";

export const core: Family = {
  resources: [resourceGroup],
  dataSources: [clientConfigData, subscriptionData, resourceGroupData],
};
