# A storage account that only the office may reach.

provider "azurerm" {
  features {}
}

variable "second_firewall" {
  description = "Adds a standalone firewall to the account, as a well-meant module might."
  type        = bool
  default     = false
}

resource "azurerm_resource_group" "shop" {
  name     = "rg-shop"
  location = "westeurope"
}

resource "azurerm_storage_account" "uploads" {
  name                     = "stshopuploads"
  location                 = azurerm_resource_group.shop.location
  resource_group_name      = azurerm_resource_group.shop.name
  account_tier             = "Standard"
  account_replication_type = "LRS"

  network_rules {
    default_action = "Deny"
    ip_rules       = ["203.0.113.0/24"]
  }
}

resource "azurerm_storage_account_network_rules" "partner" {
  count = var.second_firewall ? 1 : 0

  storage_account_id = azurerm_storage_account.uploads.id
  default_action     = "Deny"
  ip_rules           = ["192.0.2.0/24"]
}
