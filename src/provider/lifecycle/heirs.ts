import { createHash } from "node:crypto";

/** The parent declares the entry, a standalone resource is created for it, or the one that has it is deleted. */
export type Form = "inline" | "standalone" | "vacated";

/**
 * Says what a plan does with the ownership of an entry. Applying a saved plan can delete the old owner before Terraform
 * has shown us the new one, or without ever showing it, so the plan carries these in `private`.
 */
export function heirToken(form: Form, parentId: string, address: string): string {
  return createHash("sha256").update(`${form} ${parentId.toLowerCase()}#${address}`).digest("hex").slice(0, 24);
}
