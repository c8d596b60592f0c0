/** A resource group for other resources to live in, as `azurerm_resource_group.main`. */
export const GROUP = `
  resource "azurerm_resource_group" "main" {
    name     = "rg"
    location = "westeurope"
  }
`;

/** The two arguments that put a resource into that group. */
export const IN_GROUP = `
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
`;
