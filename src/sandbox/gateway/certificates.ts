import { createHash } from "node:crypto";
import type { Resource } from "../core/family.ts";
import { type Doc, named, omit, pick } from "../core/json.ts";
import { networkError } from "../network/network-type.ts";

const LISTS = ["sslCertificates", "authenticationCertificates", "trustedRootCertificates"];
const WRITE_ONLY = ["data", "password"];

/**
 * Moves what Azure never returns out of the certificates in `properties`, and returns it by list and name. A
 * certificate that is sent without a source keeps what it had.
 */
export function takeUploads(properties: Doc, previous: Resource | undefined): Doc {
  const uploadsIn = (list: string): Doc => {
    const uploads = (properties[list] ?? []).map((entry: Doc) => {
      const held = named(previous?.properties[list], entry.name)?.properties;
      return [entry.name, takeUpload(entry, held, previous?.hidden?.[list]?.[entry.name])];
    });
    return Object.fromEntries(uploads);
  };
  return Object.fromEntries(LISTS.map((list) => [list, uploadsIn(list)]));
}

function takeUpload(entry: Doc, held: Doc | undefined, earlier: Doc | undefined): Doc | undefined {
  const sent: Doc = entry.properties;
  entry.properties = omit(sent, [...WRITE_ONLY, "publicCertData"]);
  if (sent.data && sent.keyVaultSecretId) {
    const message = `${entry.id} has both data and a keyVaultSecretId.`;
    throw networkError("ApplicationGatewayCertificateDataOrKeyVaultSecretIdMustBeSpecified", message);
  }
  if (sent.data) {
    if (/[^A-Za-z\d+/=\s]/.test(sent.data)) {
      throw networkError("ApplicationGatewayCertificateInvalidData", `The data of ${entry.id} is not base64.`);
    }
    return pick(sent, WRITE_ONLY);
  }
  if (sent.password) {
    throw networkError(
      "ApplicationGatewaySslCertificateDataMustBeSpecified",
      `${entry.id} has a password and no data.`,
    );
  }
  if (held && (!sent.keyVaultSecretId || sent.keyVaultSecretId === held.keyVaultSecretId)) {
    Object.assign(entry.properties, pick(held, ["publicCertData", "keyVaultSecretId"]));
    return earlier;
  }
  if (sent.keyVaultSecretId) return undefined;
  const message = `${entry.id} is new, and has neither data nor a keyVaultSecretId.`;
  throw networkError("ApplicationGatewayCertificateDataOrKeyVaultSecretIdMustBeSpecified", message);
}

/** The public part shows once an update has finished. The sandbox opens no PFX file, so a digest stands in for it. */
export function publishCertificates({ properties, hidden }: Resource): void {
  for (const { name, properties: certificate } of properties.sslCertificates) {
    const source = hidden?.sslCertificates?.[name]?.data ?? certificate.keyVaultSecretId;
    if (source) certificate.publicCertData = createHash("sha256").update(source).digest("base64");
  }
}
