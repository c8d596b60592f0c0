import { createHmac, randomBytes } from "node:crypto";
import { toolchain } from "../../scripts/toolchain.ts";
import type { Project } from "./project.ts";

const API_VERSION = "2023-11-03";

/** Starts a blob service behind the project's sandbox, and returns the `terraform` block that keeps state in it. */
export async function azuriteBackend(project: Project): Promise<string> {
  const [account, container, key] = ["holdfaststate", "states", randomBytes(32).toString("base64")];
  const options = ["--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent"];
  const azurite = project.startProgram(
    await toolchain.azurite(),
    ["--blobHost", "127.0.0.1", "--blobPort", "0", ...options],
    { env: { AZURITE_ACCOUNTS: `${account}:${key}` } },
  );
  const [, port] = await azurite.printed(/listens on http:\/\/127\.0\.0\.1:(\d+)\s/);
  project.sandbox.route(`${account}.blob.core.windows.net`, Number(port));

  // Shared Key signs the method, eleven standard headers that are empty here, our own headers and the resource.
  const date = new Date().toUTCString();
  const signed = `PUT${"\n".repeat(12)}x-ms-date:${date}\nx-ms-version:${API_VERSION}\n/${account}/${account}/${container}\nrestype:container`;
  const signature = createHmac("sha256", Buffer.from(key, "base64")).update(signed).digest("base64");
  const response = await fetch(`http://127.0.0.1:${port}/${account}/${container}?restype=container`, {
    method: "PUT",
    headers: { "x-ms-date": date, "x-ms-version": API_VERSION, authorization: `SharedKey ${account}:${signature}` },
  });
  if (!response.ok) throw new Error(`Azurite made no container: ${await response.text()}`);

  return `
    terraform {
      backend "azurerm" {
        storage_account_name = "${account}"
        container_name       = "${container}"
        key                  = "test.tfstate"
        access_key           = "${key}"
      }
    }`;
}
