import { readIfPresent } from "../terraform/backend.ts";

/**
 * State that the sandbox wrote has this lineage, which Terraform keeps from then on. So the mark moves with the
 * file, and holds when the configuration names a real subscription.
 */
export const SANDBOX_LINEAGE = "holdfast-sandbox";

export function isSandboxState(file: string): boolean {
  const bytes = readIfPresent(file);
  // Every command asks this, and the search is far cheaper than parsing a large state.
  if (!bytes?.includes(`"${SANDBOX_LINEAGE}"`)) return false;
  return new RegExp(`"lineage":\\s*"${SANDBOX_LINEAGE}"`).test(bytes.toString());
}
