/** The made-up tenant. It is the same in every sandbox, so that state and data files outlive a process. */
export const TENANT_ID = "5a4db000-0000-4000-8000-00000000000a";
export const CLIENT_ID = "5a4db000-0000-4000-8000-00000000000c";
export const OBJECT_ID = "5a4db000-0000-4000-8000-00000000000b";
export const CLIENT_SECRET = "holdfast-sandbox-secret";
/** The address that firewalls see requests come from. */
export const CLIENT_ADDRESS = "203.0.113.10";
/** Principals in the directory besides the application and managed identities. */
export const PEOPLE: readonly { id: string; type: string }[] = [
  { id: "5a4db000-0000-4000-8000-00000000000d", type: "User" },
  { id: "5a4db000-0000-4000-8000-00000000000e", type: "Group" },
];

export const SUBSCRIPTION_ID = "5a4db000-0000-4000-8000-000000000001";
export const SUBSCRIPTIONS: readonly { id: string; name: string }[] = [
  { id: SUBSCRIPTION_ID, name: "Sandbox" },
  { id: "5a4db000-0000-4000-8000-000000000002", name: "Sandbox staging" },
  { id: "5a4db000-0000-4000-8000-000000000003", name: "Sandbox production" },
];

/** The public, US Government and China clouds. All three show the same resources. */
export const CLOUDS = [
  {
    name: "AzureCloud",
    arm: "management.azure.com",
    audience: "https://management.core.windows.net/",
    login: "login.microsoftonline.com",
    graph: "graph.microsoft.com",
    suffixes: { keyVaultDns: "vault.azure.net", storage: "core.windows.net" },
  },
  {
    name: "AzureUSGovernment",
    arm: "management.usgovcloudapi.net",
    audience: "https://management.core.usgovcloudapi.net/",
    login: "login.microsoftonline.us",
    graph: "graph.microsoft.us",
    suffixes: { keyVaultDns: "vault.usgovcloudapi.net", storage: "core.usgovcloudapi.net" },
  },
  {
    name: "AzureChinaCloud",
    arm: "management.chinacloudapi.cn",
    audience: "https://management.core.chinacloudapi.cn/",
    login: "login.chinacloudapi.cn",
    graph: "microsoftgraph.chinacloudapi.cn",
    suffixes: { keyVaultDns: "vault.azure.cn", storage: "core.chinacloudapi.cn" },
  },
] as const;

export const ARM_HOST = CLOUDS[0].arm;

export function cloudAt(armHost: string): (typeof CLOUDS)[number] | undefined {
  return CLOUDS.find((cloud) => cloud.arm === armHost);
}

export const LOCATIONS: readonly string[] = `
  australiacentral australiaeast australiasoutheast brazilsouth canadacentral canadaeast centralindia centralus
  centraluseuap chinaeast2 chinanorth3 eastasia eastus eastus2 eastus2euap francecentral germanywestcentral
  israelcentral italynorth japaneast japanwest koreacentral koreasouth mexicocentral newzealandnorth northcentralus
  northeurope norwayeast polandcentral qatarcentral southafricanorth southcentralus southeastasia southindia
  spaincentral swedencentral switzerlandnorth uaenorth uksouth ukwest usgovarizona usgovvirginia westcentralus
  westeurope westindia westus westus2 westus3`
  .trim()
  .split(/\s+/);

export function normalLocation(location: string): string {
  return location.toLowerCase().replaceAll(" ", "");
}
