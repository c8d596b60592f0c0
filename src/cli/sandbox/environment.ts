import { dirname, join } from "node:path";

/** All that signs in to Azure or picks a cloud, and the ways round the sandbox's proxy. */
const REAL =
  /^((ARM|AZURE|AZUREAD|MSI|IDENTITY|IMDS|ACTIONS_ID_TOKEN)_.*|SYSTEM_(ACCESSTOKEN|OIDCREQUESTURI)|(HTTPS?|ALL|NO)_PROXY)$/i;

/** The user's environment with no real credential in it, and every request sent to the sandbox. */
export function sandboxEnvironment(inherited: NodeJS.ProcessEnv, sandbox: Record<string, string>): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !REAL.test(name))),
    ...sandbox,
    HTTP_PROXY: sandbox.HTTPS_PROXY,
    http_proxy: sandbox.HTTPS_PROXY,
    // An `az` that a provisioner runs finds nobody signed in. The CA's folder is private, and goes with the sandbox.
    AZURE_CONFIG_DIR: join(dirname(String(sandbox.SSL_CERT_FILE)), "az"),
    // The official provider's pauses between polls are for the real Azure.
    GO_AZURE_SDK_SKIP_POLLING_DELAY: inherited.GO_AZURE_SDK_SKIP_POLLING_DELAY ?? "true",
  };
}
