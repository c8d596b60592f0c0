import { GROUP, IN_GROUP } from "../support/hcl.ts";
import { BASE, baseDocuments, nic } from "../support/machines.ts";
import type { ParityCase } from "./case.ts";

export const KEEPS_OWN_DISK = {
  at: "destroy azure disks/own",
  reason: "Holdfast does not delete an OS disk that the machine did not make",
};

export type Step = 1 | 2;

export const COMPUTE = `${BASE}/Microsoft.Compute`;
export const VAULT = `${BASE}/Microsoft.KeyVault/vaults/kv`;
export const secretUrl = (n: number) => `https://kv.vault.azure.net/secrets/tls/${String(n).repeat(32)}`;

const identity = (n: number) => `Microsoft.ManagedIdentity/userAssignedIdentities/app${n}`;
const encryptionSet = { properties: { encryptionType: "EncryptionAtRestWithCustomerKey" } };

interface System {
  name: "Linux" | "Windows";
  signIn: string;
  image: string;
  /** The system's own arguments, on the machine `full`. */
  full(step: Step): string;
  /** And on the machine `spot`. */
  spot: string;
  certificate: string;
}

/** Machines that between them set every argument that both systems have. Many exclude each other. */
export function machineCase(system: System): Pick<ParityCase, "steps" | "existing"> {
  const machine = (name: string, body: string, interfaces = [name]) => `
    resource "azurerm_${system.name.toLowerCase()}_virtual_machine" "${name}" {
      ${IN_GROUP}
      name                  = "${name}"
      network_interface_ids = ${JSON.stringify(interfaces.map(nic))}
      ${body}
    }`;

  const step = (n: Step) =>
    GROUP +
    machine(
      "full",
      `${system.signIn}
      ${system.image}
      ${system.full(n)}
      size                          = "${n === 1 ? "Standard_D2s_v3" : "Standard_F2s_v2"}"
      zone                          = "1"
      computer_name                 = "host"
      provision_vm_agent            = true
      allow_extension_operations    = ${n === 1}
      extensions_time_budget        = "PT${n * 20}M"
      user_data                     = base64encode("step ${n}")
      disk_controller_type          = "${n === 1 ? "SCSI" : "NVMe"}"
      encryption_at_host_enabled    = ${n === 1}
      secure_boot_enabled           = true
      vtpm_enabled                  = true
      dedicated_host_id             = ${n === 1 ? `"${COMPUTE}/hostGroups/hosts/hosts/one"` : "null"}
      proximity_placement_group_id  = "${COMPUTE}/proximityPlacementGroups/near${n}"
      patch_mode                    = "AutomaticByPlatform"
      patch_assessment_mode         = "${n === 1 ? "ImageDefault" : "AutomaticByPlatform"}"
      reboot_setting                = "${n === 1 ? "Never" : "IfRequired"}"
      tags                          = { step = "${n}", only_${n} = "yes" }
      bypass_platform_safety_checks_on_user_schedule_enabled = ${n === 1}
      os_disk {
        name                      = "full-os"
        caching                   = "${n === 1 ? "ReadWrite" : "None"}"
        storage_account_type      = "Premium_LRS"
        disk_size_gb              = ${n * 128}
        disk_encryption_set_id    = "${COMPUTE}/diskEncryptionSets/set${n}"
        write_accelerator_enabled = ${n === 2}
      }
      identity {
        type         = "SystemAssigned, UserAssigned"
        identity_ids = ${JSON.stringify((n === 1 ? [1] : [1, 2]).map((one) => `${BASE}/${identity(one)}`))}
      }
      additional_capabilities {
        ultra_ssd_enabled   = ${n === 1}
        hibernation_enabled = ${n === 2}
      }
      boot_diagnostics {
        storage_account_uri = ${n === 1 ? '"https://logs.blob.core.windows.net/"' : "null"}
      }
      gallery_application {
        version_id                                  = "${COMPUTE}/galleries/apps/applications/agent/versions/${n}.0.0"
        automatic_upgrade_enabled                   = ${n === 1}
        configuration_blob_uri                      = "https://logs.blob.core.windows.net/agent/${n}"
        order                                       = ${n}
        tag                                         = "step ${n}"
        treat_failure_as_deployment_failure_enabled = ${n === 2}
      }
      secret {
        key_vault_id = "${VAULT}"
        certificate {
          url = "${secretUrl(n)}"
          ${system.certificate}
        }
      }
      ${n === 1 ? 'os_image_notification { timeout = "PT15M" }' : ""}
      termination_notification {
        enabled = true
        timeout = "PT${n * 5}M"
      }`,
      n === 1 ? ["full"] : ["full", "second"],
    ) +
    machine(
      "spot",
      `${system.signIn}
      ${system.spot}
      size                          = "Standard_D2s_v3"
      source_image_id               = "/communityGalleries/public/images/base/versions/1.0.0"
      priority                      = "Spot"
      eviction_policy               = "Deallocate"
      max_bid_price                 = ${n * 0.25}
      edge_zone                     = "microsoftlosangeles1"
      virtual_machine_scale_set_id  = "${COMPUTE}/virtualMachineScaleSets/flexible"
      platform_fault_domain         = 0
      capacity_reservation_group_id = ${n === 1 ? `"${COMPUTE}/capacityReservationGroups/spare"` : "null"}
      dedicated_host_group_id       = "${COMPUTE}/hostGroups/hosts${n}"
      secure_boot_enabled           = true
      vtpm_enabled                  = true
      ${n === 1 ? "boot_diagnostics {}" : ""}
      plan {
        name      = "base"
        product   = "hardened"
        publisher = "vendor"
      }
      os_disk {
        caching                          = "ReadWrite"
        storage_account_type             = "StandardSSD_LRS"
        security_encryption_type         = "DiskWithVMGuestState"
        secure_vm_disk_encryption_set_id = "${COMPUTE}/diskEncryptionSets/set1"
      }`,
    ) +
    machine(
      "ephemeral",
      `${system.signIn}
      size                = "Standard_D${n * 2}s_v3"
      source_image_id     = "${COMPUTE}/galleries/own/images/base"
      availability_set_id = "${COMPUTE}/availabilitySets/pair"
      custom_data         = base64encode("first boot")
      os_disk {
        caching              = "ReadOnly"
        storage_account_type = "Standard_LRS"
        # It cannot be deallocated for this.
        write_accelerator_enabled = ${n === 2}
        diff_disk_settings {
          option    = "Local"
          placement = "ResourceDisk"
        }
      }`,
    ) +
    machine(
      "attached",
      `size               = "Standard_D2s_v3"
      os_managed_disk_id = "${COMPUTE}/disks/own"
      os_disk { caching = "${n === 1 ? "ReadWrite" : "ReadOnly"}" }`,
    );

  const existing = baseDocuments(["full", "second", "spot", "ephemeral", "attached"], {
    [identity(1)]: {},
    [identity(2)]: {},
    "Microsoft.Compute/diskEncryptionSets/set1": encryptionSet,
    "Microsoft.Compute/diskEncryptionSets/set2": encryptionSet,
    "Microsoft.Compute/disks/own": {
      properties: { osType: system.name, diskSizeGB: 128, creationData: { createOption: "Empty" } },
    },
  });
  return { existing, steps: [step(1), step(2)] };
}
