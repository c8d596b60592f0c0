# A data disk. Azure Disk Encryption writes its settings onto such a disk, and the configuration never has them.

provider "azurerm" {
  features {}
}

variable "size_gb" {
  type    = number
  default = 128
}

resource "azurerm_resource_group" "data" {
  name     = "rg-data"
  location = "westeurope"
}

resource "azurerm_managed_disk" "orders" {
  name                 = "disk-orders"
  location             = azurerm_resource_group.data.location
  resource_group_name  = azurerm_resource_group.data.name
  storage_account_type = "Premium_LRS"
  create_option        = "Empty"
  disk_size_gb         = var.size_gb
}
