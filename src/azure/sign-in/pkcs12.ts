import forge from "node-forge";
import { label } from "../arguments.ts";
import { SignInError } from "../errors.ts";

function unusable(cause: string): SignInError {
  return new SignInError("Could not use the client certificate", cause);
}

function decrypt(archive: forge.asn1.Asn1, password: string): forge.pkcs12.Pkcs12Pfx {
  try {
    return forge.pkcs12.pkcs12FromAsn1(archive, false, password);
  } catch (error) {
    const utf8 = forge.util.encodeUtf8(password);
    if (utf8 === password) throw error;
    // An AES archive takes its password as UTF-8 for the contents but UTF-16 for the checksum, and the library takes
    // only one form. So leave the checksum out: a wrong password still fails to decrypt.
    const withoutChecksum = { ...archive, value: archive.value.slice(0, 2) };
    return forge.pkcs12.pkcs12FromAsn1(withoutChecksum, false, utf8);
  }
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
    return decrypt(archive, password);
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
