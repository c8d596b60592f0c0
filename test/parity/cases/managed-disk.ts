import { GROUP, IN_GROUP } from "../../support/hcl.ts";
import type { ParityCase } from "../case.ts";

const PROVIDERS = "${azurerm_resource_group.main.id}/providers";

const step = (n: 1 | 2) => `${GROUP}
  resource "azurerm_managed_disk" "premium" {
    ${IN_GROUP}
    name                              = "premium"
    create_option                     = "Empty"
    storage_account_type              = "Premium_LRS"
    disk_size_gb                      = ${n * 1024}
    tier                              = "${n === 1 ? "P30" : "P50"}"
    max_shares                        = ${n + 1}
    zone                              = "1"
    on_demand_bursting_enabled        = ${n === 1}
    optimized_frequent_attach_enabled = ${n === 2}
    performance_plus_enabled          = true
    public_network_access_enabled     = ${n === 2}
    network_access_policy             = "AllowPrivate"
    disk_access_id                    = "${PROVIDERS}/Microsoft.Compute/diskAccesses/access${n}"
    tags                              = { step = "${n}", only_${n} = "yes" }
  }

  resource "azurerm_managed_disk" "ultra" {
    ${IN_GROUP}
    name                 = "ultra"
    create_option        = "Empty"
    storage_account_type = "UltraSSD_LRS"
    zone                 = "1"
    disk_size_gb         = 64
    logical_sector_size  = 512
    max_shares           = 2
    disk_iops_read_write = ${n * 1000}
    disk_mbps_read_write = ${n * 20}
    disk_iops_read_only  = ${n * 500}
    disk_mbps_read_only  = ${n * 10}
  }

  resource "azurerm_managed_disk" "encrypted" {
    ${IN_GROUP}
    name                 = "encrypted"
    create_option        = "Empty"
    storage_account_type = "${n === 1 ? "Standard_LRS" : "StandardSSD_LRS"}"
    disk_size_gb         = 8

    network_access_policy = ${n === 1 ? '"DenyAll"' : "null"}
    encryption_settings {
      disk_encryption_key {
        secret_url      = "https://kv.vault.azure.net/secrets/disk/${String(n).repeat(32)}"
        source_vault_id = "${PROVIDERS}/Microsoft.KeyVault/vaults/kv"
      }
      key_encryption_key {
        key_url         = "https://kv.vault.azure.net/keys/wrap/${String(n).repeat(32)}"
        source_vault_id = "${PROVIDERS}/Microsoft.KeyVault/vaults/kv"
      }
    }
  }

  resource "azurerm_managed_disk" "closed" {
    ${IN_GROUP}
    name                  = "closed"
    create_option         = "Empty"
    storage_account_type  = "Standard_LRS"
    disk_size_gb          = 8
    network_access_policy = "${n === 1 ? "AllowPrivate" : "DenyAll"}"
    disk_access_id        = ${n === 1 ? `"${PROVIDERS}/Microsoft.Compute/diskAccesses/access1"` : "null"}
  }

  data "azurerm_managed_disk" "all" {
    for_each            = toset(["premium", "ultra", "encrypted"])
    name                = each.key
    resource_group_name = "rg"
    depends_on          = [azurerm_managed_disk.premium, azurerm_managed_disk.ultra, azurerm_managed_disk.encrypted]
  }`;

export const parityCase: ParityCase = {
  steps: [step(1), step(2)],
  differences: [
    {
      at: [
        "* azure disks/closed properties.diskAccessId",
        "* state azurerm_managed_disk.closed disk_access_id",
        "step 2 to-holdfast* azurerm_managed_disk.closed",
        "import plan azurerm_managed_disk.closed",
      ],
      reason: "The official provider's patch leaves the disk access in Azure, so it plans the same update for ever.",
    },
    {
      at: '* state data.azurerm_managed_disk.all["encrypted"] encryption_settings[0].enabled',
      reason: "The official data source never fills this in, so it says false for an encrypted disk.",
    },
  ],
};
