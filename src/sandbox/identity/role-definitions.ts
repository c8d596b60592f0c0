import { ok, type Reply } from "../core/call.ts";
import type { Cloud } from "../core/cloud.ts";
import { ArmError, badRequest } from "../core/errors.ts";
import type { Context, Route } from "../core/family.ts";
import { type Doc, named, sameText } from "../core/json.ts";
import { page } from "../core/paging.ts";
import { parsePath } from "../core/resource-id.ts";

const TYPE = "Microsoft.Authorization/roleDefinitions";
const KEY_USE = ["keys/read", "keys/wrap/action", "keys/unwrap/action"];

/** Azure's ids for common roles, with what each allows inside a key vault. No other permission is modelled. */
const BUILT_IN: [name: string, guid: string, inVaults?: string[]][] = [
  ["Owner", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635"],
  ["Contributor", "b24988ac-6180-42a0-ab88-20f7382dd24c"],
  ["Reader", "acdd72a7-3385-48ef-bd42-f606fba81ae7"],
  ["User Access Administrator", "18d7d88d-d35e-4fb5-a5c3-7773c20a72d9"],
  ["AcrPull", "7f951dda-4ed3-4680-a7ca-43fe172d538d"],
  ["Managed Identity Operator", "f1a07417-d97a-45cb-824c-7a7467783830"],
  ["Monitoring Reader", "43d0d8ad-25c7-4714-9337-8ba259a9fe05"],
  ["Network Contributor", "4d97b98b-1d4f-4787-a291-c67834d212e7"],
  ["Virtual Machine Contributor", "9980e02c-c2be-4d73-94e8-173b1dc7cf3c"],
  ["Storage Account Contributor", "17d1049b-9a84-46fb-8f53-869881c3d3ab"],
  ["Storage Blob Data Owner", "b7e6dc6d-f1e8-4753-8033-0f276bb0955b"],
  ["Storage Blob Data Contributor", "ba92f5b4-2d11-453d-a403-e96b0029c9fe"],
  ["Storage Blob Data Reader", "2a2b9908-6ea1-4ae2-8e65-a410df84e7d1"],
  ["Key Vault Administrator", "00482a5a-887f-4fb3-b363-3b7fe8e74483", ["*"]],
  ["Key Vault Reader", "21090545-7ca7-4776-b22c-e363652d74d2", ["*/read", "secrets/readMetadata/action"]],
  ["Key Vault Crypto Officer", "14b46e9e-c2b7-41b4-b07b-48a6ebf60603", ["keys/*", "keyrotationpolicies/*"]],
  ["Key Vault Crypto User", "12338af0-0e69-4776-bea7-57ae8d297424", [...KEY_USE, "keys/update/action"]],
  ["Key Vault Crypto Service Encryption User", "e147488a-f6f5-4113-8e2d-b22465e65bf6", KEY_USE],
  ["Key Vault Secrets Officer", "b86a8fe4-44ce-4948-aee5-eccb2c155cd7", ["secrets/*"]],
  [
    "Key Vault Secrets User",
    "4633458b-17de-408a-b874-0445c86b69e6",
    ["secrets/getSecret/action", "secrets/readMetadata/action"],
  ],
];

/** A role has one GUID, and an id under each subscription that asks for it. */
export function roleDefinitions(cloud: Cloud, path: string): Doc[] {
  const { subscription } = parsePath(path);
  const builtIn = BUILT_IN.map(([roleName, name, inVaults = []]) => {
    const dataActions = inVaults.map((action) => `Microsoft.KeyVault/vaults/${action}`);
    return {
      name,
      properties: { roleName, type: "BuiltInRole", assignableScopes: ["/"], permissions: [{ dataActions }] },
    };
  });
  return [...builtIn, ...cloud.store.all({ type: TYPE })].map(({ name, properties }) => ({
    id: `${subscription ? `/subscriptions/${subscription}` : ""}/providers/${TYPE}/${name}`,
    type: TYPE,
    name,
    properties,
  }));
}

export function roleMissing(status: number, guid: string): ArmError {
  return new ArmError(status, "RoleDefinitionDoesNotExist", `There is no role definition '${guid}'.`);
}

function list(context: Context): Reply {
  const filter = context.call.query.get("$filter");
  const wanted = /^roleName eq '((?:[^']|'')*)'$/i.exec(filter ?? "")?.[1]?.replaceAll("''", "'");
  if (filter && wanted === undefined) throw badRequest("UnsupportedQuery", `The sandbox cannot filter by: ${filter}`);
  const roles = roleDefinitions(context.cloud, context.call.path);
  return page(context, filter ? roles.filter(({ properties }) => sameText(properties.roleName, wanted)) : roles);
}

function get({ cloud, call }: Context, { guid }: Doc): Reply {
  const role = named(roleDefinitions(cloud, call.path), guid);
  if (!role) throw roleMissing(404, guid);
  return ok(role);
}

export const roleDefinitionRoutes: Route[] = ["", "/{scope*}"].flatMap((scope) => [
  { method: "GET", path: `${scope}/providers/${TYPE}`, handle: list },
  { method: "GET", path: `${scope}/providers/${TYPE}/{guid}`, handle: get },
]);
