import { GROUP, IN_GROUP } from "../../support/hcl.ts";
import { baseDocuments, KEY_SIGN_IN, nic, UBUNTU } from "../../support/machines.ts";
import type { ParityCase } from "../case.ts";
import { type Step, secretUrl, VAULT } from "../machine-case.ts";

const step = (n: Step) => `${GROUP}
  resource "azurerm_linux_virtual_machine" "web" {
    ${IN_GROUP}
    ${KEY_SIGN_IN}
    ${UBUNTU}
    name                  = "web"
    size                  = "Standard_D2s_v3"
    network_interface_ids = ["${nic("web")}"]
    os_disk {
      caching              = "ReadWrite"
      storage_account_type = "Standard_LRS"
    }
  }

  resource "azurerm_managed_disk" "data" {
    ${IN_GROUP}
    name                 = "data"
    create_option        = "Empty"
    storage_account_type = "${n === 1 ? "Standard_LRS" : "Premium_LRS"}"
    disk_size_gb         = ${n * 64}
  }

  resource "azurerm_virtual_machine_data_disk_attachment" "data" {
    virtual_machine_id        = azurerm_linux_virtual_machine.web.id
    managed_disk_id           = azurerm_managed_disk.data.id
    lun                       = 0
    create_option             = "Attach"
    caching                   = "${n === 1 ? "ReadWrite" : "None"}"
    write_accelerator_enabled = ${n === 2}
  }

  resource "azurerm_virtual_machine_extension" "script" {
    name                        = "script"
    virtual_machine_id          = azurerm_linux_virtual_machine.web.id
    publisher                   = "Microsoft.Azure.Extensions"
    type                        = "CustomScript"
    type_handler_version        = "2.${n}"
    auto_upgrade_minor_version  = ${n === 1}
    failure_suppression_enabled = ${n === 2}
    settings                    = jsonencode({ timestamp = ${n}, fileUris = [] })
    protected_settings          = jsonencode({ commandToExecute = "install --step ${n}" })
    tags                        = { step = "${n}" }
    # The official provider does not keep an extension from meeting a machine that it has stopped.
    depends_on = [azurerm_virtual_machine_data_disk_attachment.data]
  }

  resource "azurerm_virtual_machine_extension" "monitor" {
    name                       = "monitor"
    virtual_machine_id         = azurerm_linux_virtual_machine.web.id
    publisher                  = "Microsoft.Azure.Monitor"
    type                       = "AzureMonitorLinuxAgent"
    type_handler_version       = "1.0"
    automatic_upgrade_enabled  = ${n === 1}
    provision_after_extensions = [azurerm_virtual_machine_extension.script.name]
    protected_settings_from_key_vault {
      secret_url      = "${secretUrl(n)}"
      source_vault_id = "${VAULT}"
    }
  }`;

export const parityCase: ParityCase = { existing: baseDocuments(["web"]), steps: [step(1), step(2)] };
