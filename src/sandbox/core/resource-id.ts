import { TENANT_ID } from "./account.ts";
import { sameText } from "./json.ts";

export const GROUP_TYPE = "Microsoft.Resources/resourceGroups";
/** The one management group, which every tenant has above all its subscriptions. */
export const ROOT_MANAGEMENT_GROUP: string = `/providers/Microsoft.Management/managementGroups/${TENANT_ID}`;

/** A Resource Manager path, cut at its last provider. */
export interface ArmPath {
  subscription?: string;
  group?: string;
  /** What comes before the last `/providers/`. */
  scope: string;
  namespace?: string;
  /** Types and names in turn, and perhaps an action. */
  rest: string[];
}

export function parsePath(path: string): ArmPath {
  const parts = path.split("/").filter(Boolean);
  const subscription = sameText(parts[0], "subscriptions") ? parts[1] : undefined;
  const group = subscription && sameText(parts[2], "resourceGroups") ? parts[3] : undefined;
  const at = parts.findLastIndex((part, index) => index % 2 === 0 && sameText(part, "providers"));
  if (at < 0) return { subscription, group, scope: `/${parts.join("/")}`, rest: [] };
  const scope = ["", ...parts.slice(0, at)].join("/");
  return { subscription, group, scope, namespace: parts[at + 1], rest: parts.slice(at + 2) };
}

export function groupIdOf(id: string): string {
  return id.split("/").slice(0, 5).join("/");
}

export function nameOf(id: string): string {
  return id.slice(id.lastIndexOf("/") + 1);
}

/** The id without its last type and name. */
export function parentOf(id: string): string {
  return id.split("/").slice(0, -2).join("/");
}

/** Whether `id` is `scope` or lies below it. */
export function isWithin(id: string, scope: string): boolean {
  return `${id}/`.toLowerCase().startsWith(`${scope}/`.toLowerCase());
}
