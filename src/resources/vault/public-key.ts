import { createPublicKey } from "node:crypto";
import type { JsonObject } from "../../azure/azure.ts";
import { textAt } from "../../azure/documents/json.ts";

/** The curves that have a PEM and an OpenSSH form, with the bytes of a coordinate. */
const CURVE_BYTES: Record<string, number> = { "P-256": 32, "P-384": 48, "P-521": 66 };

function bytesOf(bundle: JsonObject, name: string): Buffer {
  return Buffer.from(textAt(bundle, `key.${name}`), "base64url");
}

export function modulusBits(bundle: JsonObject): number {
  return bytesOf(bundle, "n").length * 8;
}

function coordinates(bundle: JsonObject): Buffer[] {
  const size = CURVE_BYTES[textAt(bundle, "key.crv")];
  // The request that creates a key names a curve, and has no point on it yet.
  return size && bytesOf(bundle, "x").length > 0
    ? ["x", "y"].map((name) => Buffer.concat([Buffer.alloc(size), bytesOf(bundle, name)]).subarray(-size))
    : [];
}

export function publicKeyPem(bundle: JsonObject): string {
  const [x, y] = coordinates(bundle).map((bytes) => bytes.toString("base64url"));
  const [n, e, crv] = ["n", "e", "crv"].map((name) => textAt(bundle, `key.${name}`));
  if (!n && !x) return "";
  const key = n ? { kty: "RSA", n, e } : { kty: "EC", crv, x, y };
  return String(createPublicKey({ key, format: "jwk" }).export({ type: "spki", format: "pem" }));
}

/** SSH's integers are signed, and have no leading zeros. */
function positive(bytes: Buffer): Buffer {
  const digits = bytes.subarray(bytes.findIndex(Boolean));
  return (digits[0] ?? 0) < 0x80 ? digits : Buffer.concat([Buffer.of(0), digits]);
}

function sshLine(type: string, ...parts: Buffer[]): string {
  const framed = [Buffer.from(type), ...parts].flatMap((part) => {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(part.length);
    return [length, part];
  });
  return `${type} ${Buffer.concat(framed).toString("base64")}\n`;
}

export function publicKeyOpenSsh(bundle: JsonObject): string {
  if (modulusBits(bundle) > 0)
    return sshLine("ssh-rsa", positive(bytesOf(bundle, "e")), positive(bytesOf(bundle, "n")));
  const point = coordinates(bundle);
  const curve = textAt(bundle, "key.crv").replace("P-", "nistp");
  return point.length > 0
    ? sshLine(`ecdsa-sha2-${curve}`, Buffer.from(curve), Buffer.concat([Buffer.of(4), ...point]))
    : "";
}
