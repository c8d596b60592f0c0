import { createHash } from "node:crypto";
import { type ReplayOptions, replay } from "./replay.ts";

/** A template made the gateway's network. */
const before: ReplayOptions["before"] = async (sandbox, { responseBody }) => {
  const subnet = responseBody?.properties?.gatewayIPConfigurations?.[0].properties.subnet.id;
  if (!subnet || sandbox.get(subnet)) return;
  const properties = { addressSpace: { addressPrefixes: ["10.0.0.0/16"] } };
  await sandbox.request("PUT", subnet.split("/subnets/")[0], { location: responseBody.location, properties });
  await sandbox.request("PUT", subnet, { properties: { addressPrefix: "10.0.0.0/24" } });
};

const skip = [{ calls: [1], reason: "a template creates the gateway after this look" }];

replay("gateway-listener", { before, skip, overlapping: [5, 7] });
replay("gateway-certs", {
  before,
  skip,
  overlapping: [9, 12, 14, 16],
  // The recorder blanked the certificate. This is what the sandbox shows for the upload "REDACTED".
  replace: {
    '"publicCertData":"REDACTED"': `"publicCertData":"${createHash("sha256").update("REDACTED").digest("base64")}"`,
  },
  tolerate: [
    {
      path: /\.(enableHttp3|defaultPredefinedSslPolicy)$/,
      calls: [11, 12, 13, 14, 15, 16, 17],
      reason: "these calls use an older api-version, and the sandbox answers all alike",
    },
  ],
});
