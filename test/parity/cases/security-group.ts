import { IN_GROUP } from "../../support/hcl.ts";
import type { ParityCase } from "../case.ts";

const step = (team: string, port: number, extraRule: string) => `
  resource "azurerm_resource_group" "main" {
    name       = "rg"
    location   = "West Europe"
    managed_by = "${team}"
    tags       = { team = "${team}" }
  }
  resource "azurerm_application_security_group" "app" {
    ${IN_GROUP}
    name = "app"
  }

  resource "azurerm_network_security_group" "inline" {
    ${IN_GROUP}
    name = "inline"
    tags = { team = "${team}" }
    security_rule {
      name                       = "single"
      description                = "for ${team}"
      priority                   = 100
      direction                  = "Inbound"
      access                     = "Allow"
      protocol                   = "Tcp"
      source_address_prefix      = "10.0.0.0/16"
      source_port_range          = "*"
      destination_address_prefix = "*"
      destination_port_range     = "${port}"
    }
    security_rule {
      name                         = "${extraRule}"
      priority                     = 200
      direction                    = "Outbound"
      access                       = "Deny"
      protocol                     = "Udp"
      source_address_prefixes      = ["10.1.0.0/24", "10.2.0.0/24"]
      source_port_ranges           = ["1000-2000", "3000"]
      destination_address_prefixes = ["10.3.0.0/24", "10.4.0.0/24"]
      destination_port_ranges      = ["53", "${port}"]
    }
    security_rule {
      name                                       = "groups"
      priority                                   = 300
      direction                                  = "Inbound"
      access                                     = "Allow"
      protocol                                   = "*"
      source_port_range                          = "*"
      destination_port_range                     = "*"
      source_application_security_group_ids      = [azurerm_application_security_group.app.id]
      destination_application_security_group_ids = [azurerm_application_security_group.app.id]
    }
  }

  data "azurerm_client_config" "current" {}
  data "azurerm_subscription" "current" {
    subscription_id = data.azurerm_client_config.current.subscription_id
  }
  data "azurerm_resource_group" "main" {
    name       = "rg"
    depends_on = [azurerm_resource_group.main]
  }
  data "azurerm_network_security_group" "inline" {
    name                = "inline"
    resource_group_name = "rg"
    depends_on          = [azurerm_network_security_group.inline]
  }`;

export const parityCase: ParityCase = {
  representative: true,
  steps: [step("a", 443, "lists"), step("b", 8443, "renamed")],
  differences: [
    {
      at: "* state data.azurerm_network_security_group.inline security_rule(order)",
      reason:
        "Both list the rules in Azure's order, and the official provider sends them in the order of their hashes.",
    },
  ],
};
