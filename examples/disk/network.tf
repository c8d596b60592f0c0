resource "azurerm_virtual_network" "data" {
  name                = "vnet-data"
  location            = azurerm_resource_group.data.location
  resource_group_name = azurerm_resource_group.data.name
  address_space       = ["10.0.0.0/16"]
}

resource "azurerm_subnet" "sql" {
  name                 = "sql"
  resource_group_name  = azurerm_resource_group.data.name
  virtual_network_name = azurerm_virtual_network.data.name
  address_prefixes     = ["10.0.0.0/24"]
}

resource "azurerm_network_interface" "sql" {
  name                = "nic-sql"
  location            = azurerm_resource_group.data.location
  resource_group_name = azurerm_resource_group.data.name

  ip_configuration {
    name                          = "internal"
    subnet_id                     = azurerm_subnet.sql.id
    private_ip_address_allocation = "Dynamic"
  }
}
