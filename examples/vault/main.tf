# A key vault behind a firewall, with a key that rotates and access policies declared in both ways.

provider "azurerm" {
  features {}
}

variable "office_address" {
  description = "The public address that Terraform runs from. The default is the one that the sandbox sees."
  default     = "203.0.113.10"
}

data "azurerm_client_config" "me" {}

resource "azurerm_resource_group" "shop" {
  name     = "rg-shop"
  location = "westeurope"
}

resource "azurerm_key_vault" "shop" {
  name                       = "kv-shop"
  location                   = azurerm_resource_group.shop.location
  resource_group_name        = azurerm_resource_group.shop.name
  tenant_id                  = data.azurerm_client_config.me.tenant_id
  sku_name                   = "standard"
  rbac_authorization_enabled = false

  network_acls {
    default_action = "Deny"
    bypass         = "AzureServices"
    ip_rules       = [var.office_address]
  }

  access_policy {
    tenant_id       = data.azurerm_client_config.me.tenant_id
    object_id       = data.azurerm_client_config.me.object_id
    key_permissions = ["Get", "Create", "Update", "Delete", "Recover", "Purge", "GetRotationPolicy", "SetRotationPolicy"]
  }
}

resource "azurerm_user_assigned_identity" "checkout" {
  name                = "id-checkout"
  location            = azurerm_resource_group.shop.location
  resource_group_name = azurerm_resource_group.shop.name
}

resource "azurerm_key_vault_access_policy" "checkout" {
  key_vault_id    = azurerm_key_vault.shop.id
  tenant_id       = azurerm_user_assigned_identity.checkout.tenant_id
  object_id       = azurerm_user_assigned_identity.checkout.principal_id
  key_permissions = ["Get", "WrapKey", "UnwrapKey"]
}

resource "azurerm_key_vault_key" "orders" {
  name         = "orders"
  key_vault_id = azurerm_key_vault.shop.id
  key_type     = "RSA"
  key_size     = 2048
  key_opts     = ["wrapKey", "unwrapKey"]

  rotation_policy {
    expire_after         = "P1Y"
    notify_before_expiry = "P29D"

    automatic {
      time_before_expiry = "P30D"
    }
  }
}
