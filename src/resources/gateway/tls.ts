import { sameText } from "../../azure/documents/json.ts";
import { notBlank } from "../definition/checks.ts";
import { block, type Field, type Fields, flag, type Options, text, textList } from "../definition/field.ts";
import { entryList, links } from "./entries.ts";

const VERSIONS = ["TLSv1_0", "TLSv1_1", "TLSv1_2", "TLSv1_3"];

const CBC = ["AES_128_CBC_SHA", "AES_256_CBC_SHA"];
const GCM = ["AES_128_GCM_SHA256", "AES_256_GCM_SHA384"];
const ELLIPTIC = [...CBC, ...GCM, "AES_128_CBC_SHA256", "AES_256_CBC_SHA384"];
const OLDER = [...CBC, "AES_128_CBC_SHA256", "AES_256_CBC_SHA256", "3DES_EDE_CBC_SHA"];
const CIPHER_SUITES = Object.entries({
  ECDHE_ECDSA: ELLIPTIC,
  ECDHE_RSA: ELLIPTIC,
  DHE_RSA: [...CBC, ...GCM],
  DHE_DSS: OLDER,
  RSA: [...OLDER, ...GCM],
}).flatMap(([exchange, ciphers]) => ciphers.map((cipher) => `TLS_${exchange}_WITH_${cipher}`));

function policy(options: Options): Field {
  return block("properties.sslPolicy", options, {
    policy_type: text("policyType", { oneOf: ["Predefined", "Custom", "CustomV2"] }),
    policy_name: text("policyName"),
    min_protocol_version: text("minProtocolVersion", { oneOf: VERSIONS }),
    // Each type of policy takes only its own members, so the others go and are not sent empty.
    cipher_suites: textList("cipherSuites", { oneOf: CIPHER_SUITES, cleared: null }),
    disabled_protocols: textList("disabledSslProtocols", { oneOf: VERSIONS, cleared: null }),
  });
}

const ISSUER = "properties.clientAuthConfiguration.verifyClientCertIssuerDN";

export const TLS: Fields = {
  ssl_policy: policy({ computed: true }),
  ...entryList(
    "ssl_profile",
    {},
    {
      ssl_policy: policy({}),
      ...links("trusted_client_certificate", notBlank),
      verify_client_certificate_issuer_dn: flag(ISSUER, {
        computed: true,
        follows: ["verify_client_cert_issuer_dn"],
        in5: { computed: false, default: false },
      }),
      verify_client_cert_issuer_dn: flag(ISSUER, {
        only: 4,
        computed: true,
        follows: ["verify_client_certificate_issuer_dn"],
        deprecated: "Use verify_client_certificate_issuer_dn, which is its only name in 5.x.",
      }),
      verify_client_certificate_revocation: text("properties.clientAuthConfiguration.verifyClientRevocation", {
        oneOf: ["OCSP"],
        empty: "None",
        fromArm: (json) => (sameText(String(json), "None") ? "" : String(json)),
      }),
    },
  ),
};
