import { GROUP, IN_GROUP } from "../../support/hcl.ts";
import { addressPool, DDOS_PLAN, ENDPOINT_POLICY, POOL } from "../../support/network.ts";
import type { ParityCase } from "../case.ts";

const step = (main: string, pooled: string) => `${GROUP}
  resource "azurerm_network_security_group" "main" {
    ${IN_GROUP}
    name = "nsg"
  }
  resource "azurerm_route_table" "main" {
    ${IN_GROUP}
    name = "routes"
  }
  resource "azurerm_virtual_network" "main" {
    ${IN_GROUP}
    name      = "main"
    edge_zone = "Microsoft London 1"
    ${main}
  }
  resource "azurerm_virtual_network" "pooled" {
    ${IN_GROUP}
    name = "pooled"
    ip_address_pool {
      id                     = "${POOL}"
      number_of_ip_addresses = "${pooled}"
    }
  }
  resource "azurerm_virtual_network_peering" "out" {
    name                      = "out"
    resource_group_name       = azurerm_resource_group.main.name
    virtual_network_name      = azurerm_virtual_network.main.name
    remote_virtual_network_id = azurerm_virtual_network.pooled.id
  }
  data "azurerm_virtual_network" "main" {
    name                = azurerm_virtual_network.main.name
    resource_group_name = azurerm_resource_group.main.name
    depends_on          = [azurerm_virtual_network_peering.out]
  }`;

const FULL = `
  address_space                  = ["10.0.0.0/16", "fd00:db8::/48"]
  bgp_community                  = "12076:20000"
  dns_servers                    = ["10.0.0.5", "10.0.0.4"]
  flow_timeout_in_minutes        = 10
  private_endpoint_vnet_policies = "Basic"
  tags                           = { team = "a" }
  ddos_protection_plan {
    id     = "${DDOS_PLAN}"
    enable = true
  }
  encryption { enforcement = "AllowUnencrypted" }
  subnet {
    name                                          = "web"
    address_prefixes                              = ["10.0.1.0/24", "fd00:db8:0:1::/64"]
    default_outbound_access_enabled               = false
    private_endpoint_network_policies             = "Enabled"
    private_link_service_network_policies_enabled = false
    security_group                                = azurerm_network_security_group.main.id
    route_table_id                                = azurerm_route_table.main.id
    service_endpoints                             = ["Microsoft.Storage", "Microsoft.Sql"]
    service_endpoint_policy_ids                   = ["${ENDPOINT_POLICY}"]
    delegation {
      name = "apps"
      service_delegation {
        name    = "Microsoft.Web/serverFarms"
        actions = ["Microsoft.Network/virtualNetworks/subnets/action"]
      }
    }
  }
  subnet {
    name             = "old"
    address_prefixes = ["10.0.2.0/24"]
  }`;

const BARE = `
  address_space = ["10.0.0.0/16", "10.1.0.0/16"]
  dns_servers   = []
  subnet {
    name             = "web"
    address_prefixes = ["10.0.1.0/24"]
  }
  subnet {
    name             = "new"
    address_prefixes = ["10.1.0.0/24"]
  }`;

export const parityCase: ParityCase = {
  existing: addressPool,
  steps: [step(FULL, "256"), step(BARE, "512")],
  differences: [
    {
      at: "* state data.azurerm_virtual_network.main address_space",
      reason:
        "The official provider sends a set in the order of its hashes, and the data source lists what Azure holds.",
    },
    {
      at: "step 2 state azurerm_virtual_network.pooled address_space",
      reason: "The official provider's state lacks the range that a pool has just added.",
    },
  ],
};
