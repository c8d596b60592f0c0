import { TENANT_ID } from "../../src/sandbox/core/account.ts";
import { BASE, KEY_SIGN_IN, nic, PASSWORD_SIGN_IN, plantBase, UBUNTU, windowsImage } from "./machines.ts";
import { createProject, type Project, type ProjectOptions } from "./project.ts";

export const VAULT = `${BASE}/Microsoft.KeyVault/vaults/kv-disks`;
const HERE = 'resource_group_name = "base"\nlocation = "westeurope"';

export const machineId = (name: string) => `${BASE}/Microsoft.Compute/virtualMachines/${name}`;
export const diskId = (name: string) => `${BASE}/Microsoft.Compute/disks/${name}`;

/** A project whose sandbox has a vault for disk encryption, and the interfaces `linux`, `windows` and `spare`. */
export async function machineProject(options: ProjectOptions = {}) {
  const project = await createProject(options);
  const properties = {
    tenantId: TENANT_ID,
    sku: { family: "A", name: "standard" },
    accessPolicies: [],
    enabledForDiskEncryption: true,
  };
  await plantBase(project.sandbox, ["linux", "windows", "spare"], {
    "Microsoft.KeyVault/vaults/kv-disks": { properties },
  });
  return project;
}

export type System = "linux" | "windows";

interface Machine {
  size?: string;
  interfaces?: string[];
  osDisk?: string;
  more?: string;
}

export const address = (system: System) => `azurerm_${system}_virtual_machine.main`;

/** A machine that is named after its system. */
export const machine = (
  system: System,
  { size = "Standard_D4s_v3", interfaces = [system], osDisk = "", more = "" }: Machine = {},
) => `
  resource "azurerm_${system}_virtual_machine" "main" {
    ${HERE}
    ${system === "linux" ? KEY_SIGN_IN + UBUNTU : PASSWORD_SIGN_IN + windowsImage()}
    name                  = "${system}"
    size                  = "${size}"
    network_interface_ids = ${JSON.stringify(interfaces.map(nic))}
    os_disk {
      caching              = "ReadWrite"
      storage_account_type = "Premium_LRS"
      ${osDisk}
    }
    ${more}
  }`;

interface Disks {
  count: number;
  attached?: number;
  sku?: string;
  gb?: number;
  lun?: string;
  tags?: string;
}

/** Disks named `linux-0` and so on, and their attachments. */
export const disks = (
  system: System,
  { count, attached = count, sku = "Standard_LRS", gb = 64, lun = "count.index", tags = "{}" }: Disks,
) => `
  resource "azurerm_managed_disk" "${system}" {
    ${HERE}
    count                = ${count}
    name                 = "${system}-\${count.index}"
    create_option        = "Empty"
    storage_account_type = "${sku}"
    disk_size_gb         = ${gb}
    tags                 = ${tags}
  }
  resource "azurerm_virtual_machine_data_disk_attachment" "${system}" {
    count              = ${attached}
    virtual_machine_id = ${address(system)}.id
    managed_disk_id    = azurerm_managed_disk.${system}[count.index].id
    lun                = ${lun}
    caching            = "None"
  }`;

export const script = (settings: string, protectedSettings: string, more = "") => `
  resource "azurerm_virtual_machine_extension" "script" {
    name                 = "script"
    virtual_machine_id   = ${address("windows")}.id
    publisher            = "Microsoft.Compute"
    type                 = "CustomScriptExtension"
    type_handler_version = "1.10"
    settings             = ${JSON.stringify(settings)}
    protected_settings   = ${JSON.stringify(protectedSettings)}
    ${more}
  }`;

export function held({ sandbox }: Project, id: string) {
  const document = sandbox.get(id);
  if (!document) throw new Error(`Azure has no ${id}.`);
  return document;
}

export async function power({ sandbox }: Project, system: System) {
  const { statuses } = await sandbox.request("GET", `${machineId(system)}/instanceView`);
  return statuses.at(-1).code.replace("PowerState/", "");
}

/** The power actions since this was last asked. */
export function powerActions({ sandbox }: Project) {
  const posts = sandbox.requests.splice(0).filter(({ method }) => method === "POST");
  return posts.filter(({ path }) => path.includes("/virtualMachines/")).map(({ path }) => path.split("/").at(-1));
}
