import { CLIENT_ID, CLIENT_SECRET, SUBSCRIPTION_ID, TENANT_ID } from "../core/account.ts";

/** The variables that send a client's HTTPS to the sandbox and sign it in there. */
export function environment(proxyUrl: string, caFile: string): Record<string, string> {
  // Loopback stays direct. An inherited NO_PROXY must not let an Azure host past the proxy.
  const direct = "127.0.0.1,localhost";
  return {
    HTTPS_PROXY: proxyUrl,
    https_proxy: proxyUrl,
    NO_PROXY: direct,
    no_proxy: direct,
    SSL_CERT_FILE: caFile,
    NODE_EXTRA_CA_CERTS: caFile,
    REQUESTS_CA_BUNDLE: caFile,
    ARM_TENANT_ID: TENANT_ID,
    ARM_SUBSCRIPTION_ID: SUBSCRIPTION_ID,
    ARM_CLIENT_ID: CLIENT_ID,
    ARM_CLIENT_SECRET: CLIENT_SECRET,
    ARM_USE_CLI: "false",
    ARM_USE_MSI: "false",
    ARM_USE_OIDC: "false",
    ARM_USE_AKS_WORKLOAD_IDENTITY: "false",
    CHECKPOINT_DISABLE: "1",
  };
}
