data "azurerm_client_config" "current" {}

resource "azurerm_key_vault" "disks" {
  name                        = "kv-disks"
  location                    = azurerm_resource_group.data.location
  resource_group_name         = azurerm_resource_group.data.name
  tenant_id                   = data.azurerm_client_config.current.tenant_id
  sku_name                    = "standard"
  enabled_for_disk_encryption = true

  access_policy {
    tenant_id       = data.azurerm_client_config.current.tenant_id
    object_id       = data.azurerm_client_config.current.object_id
    key_permissions = ["Create", "Delete", "Get", "GetRotationPolicy", "Purge", "Recover"]
  }
}

resource "azurerm_key_vault_key" "wrap" {
  name         = "wrap"
  key_vault_id = azurerm_key_vault.disks.id
  key_type     = "RSA"
  key_size     = 3072
  key_opts     = ["unwrapKey", "wrapKey"]
}
