import { blocksOrNone } from "../hcl.ts";
import { child, type Family, IN_GROUP, idOf, ref, tagged } from "../model.ts";
import { placed } from "./members.ts";

const inAzure = (priority: number, access: string, port: string) => ({
  priority,
  access,
  direction: "Inbound",
  protocol: "Tcp",
  sourcePortRange: "*",
  destinationPortRange: port,
  sourceAddressPrefix: "*",
  destinationAddressPrefix: "*",
});

export const security: Family = {
  guarded: { azurerm_network_security_group: ["security_rule"] },
  resources(dice) {
    const name = dice.name("nsg");
    const id = idOf("Network/networkSecurityGroups", name);
    const members = ["a", "b", "c", "d", "e", "f"].map((label, index) => {
      const priority = 100 + index * 10 + dice.pick(`${label} priority`, [0, 0, 1]);
      const access = dice.pick(`${label} access`, ["Allow", "Deny"]);
      const port = dice.pick(`${label} port`, ["22", "443"]);
      return {
        label,
        args: {
          name: label,
          priority,
          access,
          direction: "Inbound",
          protocol: "Tcp",
          source_port_range: "*",
          destination_port_range: port,
          source_address_prefix: "*",
          destination_address_prefix: "*",
        },
        thing: { id: `${id}/securityRules/${label}`, holds: { properties: inAzure(priority, access, port) } },
        rival: { properties: inAzure(4000, access, port) },
      };
    });
    const rules = placed(dice, "azurerm_network_security_rule", members);
    const group = tagged(dice, {
      address: "azurerm_network_security_group.main",
      args: { name, ...IN_GROUP, security_rule: blocksOrNone(rules.inline) },
      thing: { id },
      entries: rules.entries,
      intrusions: [child(`${id}/securityRules`, (n) => inAzure(2000 + n, "Allow", "8080"))],
      rival: {},
    });
    return [
      group,
      ...rules.standalone({ resource_group_name: "chaos", network_security_group_name: ref(group, "name") }),
    ];
  },
};
