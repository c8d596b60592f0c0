import { CLOUDS, OBJECT_ID, TENANT_ID } from "../core/account.ts";
import { ok, type Reply } from "../core/call.ts";
import { ArmError, badRequest } from "../core/errors.ts";
import type { Context, Host } from "../core/family.ts";
import { type Doc, pick } from "../core/json.ts";
import { networkRefusal } from "./firewall.ts";
import {
  type Address,
  addVersion,
  bundle,
  changeVersion,
  deletedBundle,
  itemAt,
  itemsIn,
  listed,
  moveItem,
  purgeItem,
  unixNow,
  VaultError,
  versionAt,
  withoutValue,
} from "./items.ts";
import { createKey, updateKey } from "./keys.ts";
import { findVault } from "./names.ts";
import { isPermitted } from "./permissions.ts";
import { rotateKey, rotationPolicyOf, setRotationPolicy } from "./rotation.ts";

const LONGEST_SECRET_BYTES = 25_600;

interface Request extends Address {
  context: Context;
  body: Doc;
  version?: string;
}

function setSecret(request: Request): Doc {
  const { value } = request.body;
  if (typeof value !== "string" || Buffer.byteLength(value) > LONGEST_SECRET_BYTES) {
    throw badRequest("BadParameter", `A secret's value is text of at most ${LONGEST_SECRET_BYTES} bytes.`);
  }
  return addVersion(request, request.body, pick(request.body, ["value", "contentType"]));
}

function getVersion(request: Request): Reply {
  const version = versionAt(request, request.version);
  if (version.key || version.attributes.enabled) return ok(bundle(version));
  throw new VaultError(403, "Forbidden", "SecretDisabled", `The secret ${request.name} is disabled.`);
}

function newest({ cloud, vault, collection }: Request): Doc[] {
  const live = itemsIn(cloud, vault, collection).filter(({ deletedDate }) => !deletedDate);
  return live.map(({ url, versions }) => ({ ...versions.at(-1), id: url }));
}

function contacts({ cloud, vault, body, context }: Request): Reply {
  const { method } = context.call;
  const list = method === "PUT" ? body.contacts : vault.hidden?.contacts;
  if (!list) throw new ArmError(404, "ContactsNotFound", "This vault has no certificate contacts.");
  if (method !== "GET") {
    vault.hidden = { ...vault.hidden, contacts: method === "PUT" ? list : undefined };
    cloud.store.save(vault);
  }
  return ok({ id: `${vault.properties.vaultUri}certificates/contacts`, contacts: list });
}

/** Each call with the permission that it needs. `*` is a name, and `?` a version that may be left out. */
const CALLS: [call: string, permission: string, answer: (request: Request) => Reply][] = [
  ["(GET|PUT|DELETE) /certificates/contacts", "manageContacts", contacts],
  ["POST /keys/*/create", "create", (key) => ok(createKey(key, key.body))],
  ["POST /keys/*/rotate", "rotate", (key) => ok(rotateKey(key))],
  ["GET /keys/*/rotationpolicy", "getRotationPolicy", (key) => ok(rotationPolicyOf(key))],
  ["PUT /keys/*/rotationpolicy", "setRotationPolicy", (key) => ok(setRotationPolicy(key, key.body))],
  ["PATCH /keys/*?", "update", (key) => ok(updateKey(key, key.body, key.version))],
  ["PUT /secrets/*", "set", (secret) => ok(setSecret(secret))],
  [
    "PATCH /secrets/*?",
    "set",
    (one) => ok(changeVersion(one, versionAt(one, one.version), one.body, pick(one.body, ["contentType"]))),
  ],
  ["GET /(keys|secrets)", "list", (all) => listed(all, all.context, newest(all))],
  ["GET /(keys|secrets)/*/versions", "list", (one) => listed(one, one.context, itemAt(one).versions)],
  ["GET /(keys|secrets)/*?", "get", getVersion],
  ["DELETE /(keys|secrets)/*", "delete", (one) => ok(deletedBundle(one, moveItem(one, one.context, unixNow())))],
  ["GET /deleted(keys|secrets)/*", "get", (one) => ok(deletedBundle(one, itemAt(one, true)))],
  ["DELETE /deleted(keys|secrets)/*", "purge", purgeItem],
  [
    "POST /deleted(keys|secrets)/*/recover",
    "recover",
    (one) => ok(withoutValue(moveItem(one, one.context, undefined).versions.at(-1))),
  ],
];

const ROUTES = CALLS.map(([call, permission, answer]) => {
  const pattern = new RegExp(`^${call.replace("?", "(/[^/]+)?").replace("*", "[^/]+")}/?$`, "i");
  return { pattern, permission, answer };
});

function challenge({ cloud, call }: Context): void {
  const { login, suffixes } = CLOUDS.find((one) => call.host.endsWith(one.suffixes.keyVaultDns)) ?? CLOUDS[0];
  const resource = `https://${suffixes.keyVaultDns}`;
  const problem = cloud.tokens.check(call, [resource]);
  if (!problem) return;
  const headers = {
    "www-authenticate": `Bearer authorization="https://${login}/${TENANT_ID}", resource="${resource}"`,
  };
  throw new ArmError(401, "Unauthorized", `The request has no valid token for ${resource} (${problem}).`, { headers });
}

export const dataPlane: Host = {
  hosts: CLOUDS.map(({ suffixes }) => `*.${suffixes.keyVaultDns}`),
  resolves(host, cloud): boolean {
    const vault = findVault(cloud, host);
    return vault !== undefined && (vault.hidden?.createdAt ?? 0) + cloud.settings.dnsMs <= Date.now();
  },
  handle(context): Reply {
    const { cloud, call } = context;
    const vault = findVault(cloud, call.host);
    if (!vault) throw new ArmError(404, "VaultNotFound", `There is no vault at ${call.host}.`);
    challenge(context);
    const route = ROUTES.find(({ pattern }) => pattern.test(`${call.method} ${call.path}`));
    if (!route) throw badRequest("BadParameter", `The sandbox does not serve ${call.method} ${call.path}.`);
    if (!call.query.get("api-version")) throw badRequest("BadParameter", "The URL needs an api-version.");
    const refusal = networkRefusal(vault);
    if (refusal) throw new VaultError(403, "Forbidden", ...refusal);

    const [, first = "", name = "", version] = call.path.split("/");
    const collection = first.toLowerCase().replace("deleted", "") as Address["collection"];
    const permission = `${collection}/${route.permission}`;
    if (!isPermitted(cloud, vault, OBJECT_ID, permission)) {
      const cause = vault.properties.enableRbacAuthorization ? "ForbiddenByRbac" : "ForbiddenByPolicy";
      throw new VaultError(403, "Forbidden", cause, `Principal ${OBJECT_ID} lacks ${permission} in ${vault.name}.`);
    }
    return route.answer({ cloud, vault, collection, name, version, context, body: call.body ?? {} });
  },
};
