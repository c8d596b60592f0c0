import { GROUP, IN_GROUP } from "../../support/hcl.ts";
import { DDOS_PLAN, networkId } from "../../support/network.ts";
import type { ParityCase } from "../case.ts";

const address = (name: string, settings: string) => `
  resource "azurerm_public_ip" "${name}" {
    ${IN_GROUP}
    name              = "${name}"
    allocation_method = "Static"
    ${settings}
  }`;

const FIXED = `
  zones               = ["1", "2"]
  ip_tags             = { RoutingPreference = "Internet" }
  public_ip_prefix_id = "${networkId("publicIPPrefixes/prefix", "platform")}"
  ddos_protection_mode    = "Enabled"
  ddos_protection_plan_id = "${DDOS_PLAN}"`;

const NAMED = `
  domain_name_label       = "shop"
  reverse_fqdn            = "shop.example.com."
  idle_timeout_in_minutes = 20
  tags                    = { team = "a" }`;

const step = (main: string, global: string, scope: string) => `${GROUP}
  ${address("main", `${FIXED}\n${main}`)}
  ${address("global", `sku_tier = "Global"\nip_version = "IPv6"\n${global}`)}
  ${address("edge", `sku = "StandardV2"\nedge_zone = "microsoftlondon1"\ndomain_name_label = "edge"\ndomain_name_label_scope = "${scope}"`)}
  data "azurerm_public_ip" "main" {
    name                = azurerm_public_ip.main.name
    resource_group_name = azurerm_resource_group.main.name
    depends_on          = [azurerm_public_ip.main]
  }`;

export const parityCase: ParityCase = {
  steps: [
    step(NAMED, "", "TenantReuse"),
    step("", 'domain_name_label = "world"\nddos_protection_mode = "Disabled"', "NoReuse"),
  ],
  differences: [
    {
      at: "* state data.azurerm_public_ip.main zones",
      reason:
        "The official provider sends a set in the order of its hashes, and the data source lists what Azure holds.",
    },
  ],
};
