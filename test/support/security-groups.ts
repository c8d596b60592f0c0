import { GROUP, IN_GROUP } from "./hcl.ts";

export const groupId = (project, type = "") =>
  `/subscriptions/${project.sandbox.subscriptionId}/resourceGroups/rg${type && `/providers/${type}`}`;
export const nsgId = (project, name = "web") => groupId(project, `Microsoft.Network/networkSecurityGroups/${name}`);

const ruleBody = (name, priority, source) => `
  name                       = "${name}"
  priority                   = ${priority}
  direction                  = "Inbound"
  access                     = "Allow"
  protocol                   = "Tcp"
  source_port_range          = "*"
  destination_port_range     = "443"
  source_address_prefix      = "${source}"
  destination_address_prefix = "*"
`;

export const inlineRule = (name, priority, source = "10.0.0.0/16") =>
  `security_rule {${ruleBody(name, priority, source)}}\n`;

/** With `loose`, the rule names its group as text, so that Terraform knows no order between the two. */
export const standaloneRule = (name, priority, { source = "10.0.0.0/16", loose = false, label = name } = {}) => `
  resource "azurerm_network_security_rule" "${label}" {
    resource_group_name         = "rg"
    network_security_group_name = ${loose ? '"web"' : "azurerm_network_security_group.web.name"}
    ${ruleBody(name, priority, source)}
  }
`;

/** A resource group and `azurerm_network_security_group.web` in it. */
export const nsg = (body = "") => `${GROUP}
  resource "azurerm_network_security_group" "web" {
    name = "web"
    ${IN_GROUP}
    ${body}
  }
`;

/** The source of each rule that Azure holds, by name. */
export const rulesInAzure = (project, name = "web") =>
  Object.fromEntries(
    project.sandbox
      .get(nsgId(project, name))
      .properties.securityRules.map((rule) => [rule.name, rule.properties.sourceAddressPrefix]),
  );

/** Somebody adds a rule that lets everything in. */
export const addRogueRule = (project, name = "allow-all", priority = 4000) =>
  project.sandbox.request("PUT", `${nsgId(project)}/securityRules/${name}`, {
    properties: {
      priority,
      direction: "Inbound",
      access: "Allow",
      protocol: "*",
      sourcePortRange: "*",
      destinationPortRange: "*",
      sourceAddressPrefix: "*",
      destinationAddressPrefix: "*",
    },
  });

export const writesIn = ({ requests }) =>
  requests.filter(({ method, host }) => method !== "GET" && host.startsWith("management."));
