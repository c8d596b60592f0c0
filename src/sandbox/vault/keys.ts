import { generateKeyPairSync } from "node:crypto";
import { badRequest, oneOf } from "../core/errors.ts";
import { type Doc, pick } from "../core/json.ts";
import { type Address, addVersion, changeVersion, versionAt } from "./items.ts";

const OPERATIONS = ["encrypt", "decrypt", "sign", "verify", "wrapKey", "unwrapKey"];
const CURVES: Record<string, string> = { "P-256": "P-256", "P-256K": "secp256k1", "P-384": "P-384", "P-521": "P-521" };

function operationsOf(kty: string, sent: string[] | undefined): string[] {
  const allowed = kty.startsWith("EC") ? ["sign", "verify"] : OPERATIONS;
  return sent?.map((operation) => oneOf(operation, allowed, "key_ops", "BadParameter")) ?? allowed;
}

/** A real public key. The private half is thrown away, since the sandbox signs and decrypts nothing. */
function publicKey(kty: string, { key_size: modulusLength = 2048, crv }: Doc): Doc {
  if (kty.startsWith("EC")) {
    const curve = oneOf(crv || "P-256", Object.keys(CURVES), "crv", "BadParameter");
    const pair = generateKeyPairSync("ec", { namedCurve: CURVES[curve] as string });
    return { crv: curve, ...pick(pair.publicKey.export({ format: "jwk" }), ["x", "y"]) };
  }
  if (![2048, 3072, 4096].includes(modulusLength)) throw badRequest("BadParameter", "key_size is 2048, 3072 or 4096.");
  return pick(generateKeyPairSync("rsa", { modulusLength }).publicKey.export({ format: "jwk" }), ["n", "e"]);
}

function releasePolicy(sent: Doc | undefined, before?: Doc): Doc | undefined {
  if (!sent) return undefined;
  const data = Buffer.from(String(sent.data), "base64").toString("base64url");
  if (before?.immutable && (data !== before.data || !sent.immutable)) {
    throw badRequest("BadParameter", "This release policy is immutable.");
  }
  return { contentType: "application/json; charset=utf-8", data, immutable: sent.immutable ?? false };
}

/** Takes the body of a create, such as `{ kty: "RSA" }`, and returns the new version. */
export function createKey(address: Address, sent: Doc): Doc {
  const kty = oneOf(sent.kty, ["RSA", "RSA-HSM", "EC", "EC-HSM"], "kty", "BadParameter");
  const inHsm = kty.endsWith("-HSM");
  const exportable = sent.attributes?.exportable ?? false;
  if (inHsm && address.vault.properties.sku.name !== "premium") {
    throw badRequest("BadParameter", "An HSM key needs a premium vault.");
  }
  if (exportable !== Boolean(sent.release_policy) || (exportable && !inHsm)) {
    throw badRequest("BadParameter", "Only an HSM key can be exportable, and just such a key has a release policy.");
  }
  return addVersion(address, sent, {
    key: { kty, key_ops: operationsOf(kty, sent.key_ops), ...publicKey(kty, sent) },
    attributes: { exportable, hsmPlatform: inHsm ? "2" : "0" },
    release_policy: releasePolicy(sent.release_policy),
  });
}

export function updateKey(address: Address, sent: Doc, versionName?: string): Doc {
  const version = versionAt(address, versionName);
  const { key, release_policy: before } = version;
  if (sent.release_policy && !before) throw badRequest("BadParameter", "This key is not exportable.");
  return changeVersion(address, version, sent, {
    key: { ...key, key_ops: operationsOf(key.kty, sent.key_ops ?? key.key_ops) },
    release_policy: releasePolicy(sent.release_policy, before),
  });
}
