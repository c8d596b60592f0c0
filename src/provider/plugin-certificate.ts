import { KeyObject, webcrypto } from "node:crypto";
import { SubjectAlternativeNameExtension, X509CertificateGenerator } from "../x509.ts";

const HOUR_MS = 3_600_000;

export interface ServerCertificate {
  key: string;
  cert: string;
  der: Uint8Array;
}

/** A certificate for this process alone. Terraform learns it from the handshake, and expects the name `localhost`. */
export async function createServerCertificate(): Promise<ServerCertificate> {
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "CN=localhost",
    keys,
    signingAlgorithm: algorithm,
    notBefore: new Date(Date.now() - HOUR_MS),
    extensions: [new SubjectAlternativeNameExtension([{ type: "dns", value: "localhost" }])],
  });
  return {
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
    cert: certificate.toString("pem"),
    der: new Uint8Array(certificate.rawData),
  };
}
