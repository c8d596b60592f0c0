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
