# A Windows machine with two data disks. With `encrypt = true` it gets Azure Disk Encryption, which writes its keys
# onto each disk. The configuration never has them, and needs no ignore_changes.

provider "azurerm" {
  features {}
}

variable "encrypt" {
  type    = bool
  default = false
}

variable "size_gb" {
  type    = number
  default = 128
}

variable "admin_password" {
  type      = string
  sensitive = true
  default   = "Only-for-the-sandbox-1"
}

resource "azurerm_resource_group" "data" {
  name     = "rg-data"
  location = "westeurope"
}

resource "azurerm_windows_virtual_machine" "sql" {
  name                  = "vm-sql"
  location              = azurerm_resource_group.data.location
  resource_group_name   = azurerm_resource_group.data.name
  size                  = "Standard_D2s_v5"
  admin_username        = "ops"
  admin_password        = var.admin_password
  network_interface_ids = [azurerm_network_interface.sql.id]

  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Premium_LRS"
  }

  source_image_reference {
    publisher = "MicrosoftWindowsServer"
    offer     = "WindowsServer"
    sku       = "2022-datacenter"
    version   = "latest"
  }
}

locals {
  luns = { orders = 0, logs = 1 }
}

resource "azurerm_managed_disk" "data" {
  for_each             = local.luns
  name                 = "disk-${each.key}"
  location             = azurerm_resource_group.data.location
  resource_group_name  = azurerm_resource_group.data.name
  storage_account_type = "Premium_LRS"
  create_option        = "Empty"
  disk_size_gb         = var.size_gb
}

resource "azurerm_virtual_machine_data_disk_attachment" "data" {
  for_each           = local.luns
  virtual_machine_id = azurerm_windows_virtual_machine.sql.id
  managed_disk_id    = azurerm_managed_disk.data[each.key].id
  lun                = each.value
  caching            = "None"
}

resource "azurerm_virtual_machine_extension" "encryption" {
  count                = var.encrypt ? 1 : 0
  name                 = "AzureDiskEncryption"
  virtual_machine_id   = azurerm_windows_virtual_machine.sql.id
  publisher            = "Microsoft.Azure.Security"
  type                 = "AzureDiskEncryption"
  type_handler_version = "2.2"

  settings = jsonencode({
    EncryptionOperation    = "EnableEncryption"
    VolumeType             = "All"
    KeyVaultURL            = azurerm_key_vault.disks.vault_uri
    KeyVaultResourceId     = azurerm_key_vault.disks.id
    KeyEncryptionKeyURL    = azurerm_key_vault_key.wrap.id
    KekVaultResourceId     = azurerm_key_vault.disks.id
    KeyEncryptionAlgorithm = "RSA-OAEP"
  })

  depends_on = [azurerm_virtual_machine_data_disk_attachment.data]
}
