import { parentOf } from "../../../src/sandbox/core/resource-id.ts";
import { DEFAULT_RULE_WORDING, MADE_UP_ADDRESS, NETWORK_API_VERSIONS, replay } from "./replay.ts";

const GROUP_TAGS = {
  path: /^body\.tags\.(DateCreated|Creator)$/,
  reason: "the recording subscription's automation tagged the resource group",
};

replay("vnet", { tolerate: [NETWORK_API_VERSIONS] });
replay("vnet-if-match", {
  tolerate: [{ path: /^status$/, calls: [5], reason: "a repeated PUT is 201 here, and 200 in every other recording" }],
});
replay("subnet-nsg", { tolerate: [NETWORK_API_VERSIONS, DEFAULT_RULE_WORDING, GROUP_TAGS] });
replay("route-table-429", {
  skip: [{ calls: [16], reason: "Azure took this delete before the parallel one above it, so it is sent first" }],
  async before(sandbox, { url }, index) {
    if (index === 15) await sandbox.send("DELETE", url.replace("ipv4route-qodyew", "ipv6route-kwsbnl"));
  },
});
replay("public-ip", { tolerate: [MADE_UP_ADDRESS] });
replay("nic", { tolerate: [NETWORK_API_VERSIONS, DEFAULT_RULE_WORDING, MADE_UP_ADDRESS, GROUP_TAGS] });
replay("delete-in-use", {
  skip: [{ calls: [23], reason: "the client joined two ids into one malformed URL" }],
  // A template made these two, and the recording never reads them.
  async before(sandbox, { responseBody }, index) {
    if (index !== 3) return;
    const { location, properties } = responseBody;
    const subnetId = properties.ipConfigurations[0].properties.subnet.id;
    const addressPrefix = "10.0.0.0/24";
    await sandbox.request("PUT", properties.networkSecurityGroup.id, { location });
    await sandbox.request("PUT", parentOf(subnetId), {
      location,
      properties: { addressSpace: { addressPrefixes: [addressPrefix] } },
    });
    await sandbox.request("PUT", subnetId, { properties: { addressPrefix } });
  },
});
