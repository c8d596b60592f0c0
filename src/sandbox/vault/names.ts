import type { Cloud } from "../core/cloud.ts";
import type { Resource } from "../core/family.ts";
import { sameText } from "../core/json.ts";

export const VAULT_TYPE = "Microsoft.KeyVault/vaults";

/** Names are unique in all of Azure. This takes a name, a host, or the URL of anything in the vault. */
export function findVault(cloud: Cloud, nameOrUrl: string): Resource | undefined {
  const [name] = nameOrUrl.replace("https://", "").split(".");
  return cloud.store.all({ type: VAULT_TYPE }).find((vault) => sameText(vault.name, name));
}
