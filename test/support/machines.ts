import { SUBSCRIPTION_ID } from "../../src/sandbox/core/account.ts";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";

const location = "westeurope";

/** The providers of the group `base`, which holds what machines need and Terraform does not manage. */
export const BASE = `/subscriptions/${SUBSCRIPTION_ID}/resourceGroups/base/providers`;
export const PASSWORD = "Correct-horse-7";
export const SSH_KEY = `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${"A".repeat(43)}`;

export const nic = (name: string) => `${BASE}/Microsoft.Network/networkInterfaces/${name}`;

/** That group, a network and these interfaces, by their paths below the subscription. The first has a public address. */
export function baseDocuments(interfaces: string[], more: Record<string, object> = {}): Record<string, object> {
  const network = "Microsoft.Network/virtualNetworks/net";
  const address = "Microsoft.Network/publicIPAddresses/door";
  const subnets = [{ name: "hosts", properties: { addressPrefix: "10.0.0.0/24" } }];
  const cards = interfaces.map((name, index) => {
    const properties = {
      subnet: { id: `${BASE}/${network}/subnets/hosts` },
      publicIPAddress: index === 0 ? { id: `${BASE}/${address}` } : undefined,
    };
    return [
      `Microsoft.Network/networkInterfaces/${name}`,
      { properties: { ipConfigurations: [{ name: "ip", properties }] } },
    ];
  });
  const documents = Object.entries({
    [network]: { properties: { addressSpace: { addressPrefixes: ["10.0.0.0/16"] }, subnets } },
    [address]: { sku: { name: "Standard" }, properties: { publicIPAllocationMethod: "Static" } },
    ...Object.fromEntries(cards),
    ...more,
  }).map(([path, body]) => [`/resourceGroups/base/providers/${path}`, { location, ...(body as object) }]);
  return { "/resourceGroups/base": { location }, ...Object.fromEntries(documents) };
}

export async function plantBase(sandbox: Sandbox, interfaces: string[], more?: Record<string, object>) {
  for (const [path, body] of Object.entries(baseDocuments(interfaces, more))) {
    await sandbox.request("PUT", `/subscriptions/${SUBSCRIPTION_ID}${path}`, body);
  }
}

export const UBUNTU = `
  source_image_reference {
    publisher = "Canonical"
    offer     = "ubuntu-24_04-lts"
    sku       = "server"
    version   = "latest"
  }`;

export const windowsImage = (sku = "2022-datacenter") => `
  source_image_reference {
    publisher = "MicrosoftWindowsServer"
    offer     = "WindowsServer"
    sku       = "${sku}"
    version   = "latest"
  }`;

export const KEY_SIGN_IN = `
  admin_username = "ops"
  admin_ssh_key {
    username   = "ops"
    public_key = "${SSH_KEY}"
  }`;

export const PASSWORD_SIGN_IN = `
  admin_username = "ops"
  admin_password = "${PASSWORD}"`;
