import type { ResourceType } from "../core/family.ts";
import type { Doc } from "../core/json.ts";
import { checkedName, childList, networkError, networkType, refuseIfUsed, usersOf } from "./network-type.ts";
import { checkPriorities, defaultRules, securityRule } from "./security-rules.ts";

export const SECURITY_GROUP_TYPE = "Microsoft.Network/networkSecurityGroups";
const MAX_RULES = 1000;

export const securityGroup: ResourceType = networkType({
  type: SECURITY_GROUP_TYPE,
  children: { securityRules: {}, defaultSecurityRules: { readOnly: true } },
  put(write): Doc {
    checkedName(write.name);
    const securityRules = childList(write, SECURITY_GROUP_TYPE, "securityRules", securityRule);
    if (securityRules.length > MAX_RULES)
      throw networkError("SecurityRulesLimitReached", `A security group takes at most ${MAX_RULES} rules.`);
    checkPriorities(securityRules);
    const { flushConnection } = write.body.properties;
    return { properties: { flushConnection, securityRules, defaultSecurityRules: defaultRules(write.id) } };
  },
  view({ id, properties }, { cloud }): void {
    const subnets = usersOf(cloud, id, "Microsoft.Network/virtualNetworks");
    const networkInterfaces = usersOf(cloud, id, "Microsoft.Network/networkInterfaces");
    Object.assign(properties, subnets && { subnets }, networkInterfaces && { networkInterfaces });
  },
  checkDelete: ({ id }, { cloud }) => refuseIfUsed(cloud, id, "InUseNetworkSecurityGroupCannotBeDeleted"),
});
