import { GROUP, IN_GROUP } from "../../support/hcl.ts";
import type { ParityCase } from "../case.ts";

const SUBSCRIPTION = "/subscriptions/${data.azurerm_client_config.current.subscription_id}";
const SHARED = `${SUBSCRIPTION}/resourceGroups/shared/providers`;
const SETS = "Microsoft.Compute/diskEncryptionSets";

const disk = (name: string, body: string) => `
  resource "azurerm_managed_disk" "${name}" {
    ${IN_GROUP}
    name                 = "${name}"
    storage_account_type = "Standard_LRS"
    ${body}
  }`;

const step = (encryptionSet: string) =>
  [
    GROUP,
    'data "azurerm_client_config" "current" {}',
    disk(
      "empty",
      `create_option          = "Empty"
       disk_size_gb           = 8
       disk_encryption_set_id = "${SHARED}/${SETS}/${encryptionSet}"`,
    ),
    disk("edge", `create_option = "Empty"\ndisk_size_gb = 8\nedge_zone = "microsoftlosangeles1"`),
    disk("copy", `create_option = "Copy"\nsource_resource_id = azurerm_managed_disk.empty.id`),
    disk("upload", `create_option = "Upload"\nupload_size_bytes = 21475885568`),
    disk(
      "import",
      `create_option      = "Import"
       os_type            = "Linux"
       source_uri         = "https://images.blob.core.windows.net/vhds/os.vhd"
       storage_account_id = "${SHARED}/Microsoft.Storage/storageAccounts/images"`,
    ),
    disk(
      "trusted",
      `create_option          = "FromImage"
       os_type                = "Linux"
       hyper_v_generation     = "V2"
       trusted_launch_enabled = true
       image_reference_id     = "${SUBSCRIPTION}/Providers/Microsoft.Compute/Locations/westeurope/Publishers/Canonical/ArtifactTypes/VMImage/Offers/ubuntu/Skus/server/Versions/1.0.0"`,
    ),
    disk(
      "confidential",
      `create_option                    = "FromImage"
       os_type                          = "Windows"
       hyper_v_generation               = "V2"
       gallery_image_reference_id       = "${SHARED}/Microsoft.Compute/galleries/gallery/images/image/versions/1.0.0"
       security_type                    = "ConfidentialVM_DiskEncryptedWithCustomerKey"
       secure_vm_disk_encryption_set_id = "${SHARED}/${SETS}/confidential"`,
    ),
  ].join("\n");

const encryptionSet = (name: string, encryptionType: string) => ({
  [`/resourceGroups/shared/providers/${SETS}/${name}`]: { location: "westeurope", properties: { encryptionType } },
});

export const parityCase: ParityCase = {
  existing: {
    "/resourceGroups/shared": { location: "westeurope" },
    ...encryptionSet("single", "EncryptionAtRestWithCustomerKey"),
    ...encryptionSet("double", "EncryptionAtRestWithPlatformAndCustomerKeys"),
    ...encryptionSet("confidential", "ConfidentialVmEncryptedWithCustomerKey"),
  },
  steps: [step("single"), step("double")],
};
