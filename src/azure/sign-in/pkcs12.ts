import forge from "node-forge";
import { label } from "../arguments.ts";
import { SignInError } from "../errors.ts";

function unusable(cause: string): SignInError {
  return new SignInError("Could not use the client certificate", cause);
}

function open(base64: string, password: string): forge.pkcs12.Pkcs12Pfx {
  const bytes = Buffer.from(base64, "base64").toString("binary");
  let archive: forge.asn1.Asn1;
  try {
    archive = forge.asn1.fromDer(bytes, false);
  } catch {
    throw unusable(
      `It is not a PKCS#12 archive. ${label("client_certificate_path")} takes a .pfx file, and client_certificate takes one in base64. "openssl pkcs12 -export" makes one from PEM files.`,
    );
  }
  try {
    return forge.pkcs12.pkcs12FromAsn1(archive, false, password);
  } catch {
    throw unusable(
      `It does not open as a PKCS#12 archive with the given password. Check ${label("client_certificate_password")}.`,
    );
  }
}

/** The private key and its own certificate, out of an archive that may hold a whole chain in any order. */
export function pemFromPkcs12(base64: string, password: string): string {
  const bags = open(base64, password).safeContents.flatMap((contents) => contents.safeBags);
  const key = bags.find((bag) => bag.key)?.key;
  const certificate = bags.find(
    (bag) => key && (bag.cert?.publicKey as forge.pki.rsa.PublicKey)?.n.equals(key.n),
  )?.cert;
  if (!key || !certificate) {
    throw unusable("The archive holds no RSA private key with its certificate. Export it again, with the private key.");
  }
  return forge.pki.privateKeyToPem(key) + forge.pki.certificateToPem(certificate);
}
