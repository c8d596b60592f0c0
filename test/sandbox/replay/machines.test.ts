import { type ReplayOptions, replay, type Tolerance } from "./replay.ts";

const GUEST: Tolerance = {
  path: /instanceView\.(.+\.)?(vmAgent|osName|osVersion|time|typeHandlerVersion)$/,
  reason: "the sandbox has no guest that would report these, and no times in its statuses",
};
const ETAG_HEADER: Tolerance = { path: /^headers\.etag$/, reason: "Azure leaves the header out of an expanded read" };
const IMAGE_VERSION: Tolerance = { path: /exactVersion$/, reason: "the sandbox has no catalogue of images" };
const GROUP_TAGS: Tolerance = {
  path: /^body\.tags(\.Creator|\.DateCreated)?$/,
  reason: "the recording subscription's automation tagged the resource group",
};
const NETWORK: Tolerance = {
  path: /(asyncoperation|dnsSettings\.\w+|Enabled|Policies|Tracking|Port25Out|auxiliary\w+|^body\.kind)$/,
  reason: "details of the interface and its network, which the networks' replay covers",
};
const TEMPLATE: ReplayOptions["skip"] = [
  { calls: /\/virtualNetworks/, reason: "a template that the recording lacks made the network" },
];

replay("vm-if-match", {
  tolerate: [IMAGE_VERSION, { ...GROUP_TAGS, calls: [0] }, { ...NETWORK, calls: [4] }],
});
replay("vm-data-disks", { skip: TEMPLATE });
replay("vm-extension", { skip: TEMPLATE, tolerate: [GUEST, { ...ETAG_HEADER, calls: [11, 15] }] });

replay("vm-identity-patch", {
  skip: TEMPLATE,
  tolerate: [
    { ...GROUP_TAGS, calls: [2, 4, 14] },
    { path: /isolationScope$/, reason: "the recorded API version is older than this property" },
    { path: /id2\.(principalId|clientId)$/, calls: [20], reason: "Azure fills these in only when the operation ends" },
  ],
});

replay("vm-policy-tags", {
  tolerate: [
    IMAGE_VERSION,
    { ...NETWORK, calls: [3, 5, 6, 10, 11, 12] },
    { path: /^body\.(tags|identity)$/, reason: "a policy of the recording subscription added these" },
    { path: /(etag|deleteOption|assessmentMode|timeCreated)$/, reason: "the recorded API version is older than these" },
    { path: /osDisk\.(name|managedDisk\.id)$/, reason: "Azure names the disk at random" },
    { path: /properties\.settings$/, reason: "no settings come back as {} here, and as nothing in vm-extension" },
  ],
});

replay("vm-disk-encryption", {
  skip: [{ calls: /\/keys\/|virtualNetworks/, reason: "the vaults' and networks' replays cover these" }],
  tolerate: [
    GUEST,
    { path: /secretUrl$/, calls: [15], reason: "the secret's name and version are random" },
    {
      path: /instanceView\.(extensions\.0\.)?statuses\.0\.(code|displayStatus|message)$/,
      calls: [14, 15, 21],
      reason: "in a real guest, encryption goes on after the operation ends, and reports its progress",
    },
  ],
  async before(sandbox, { responseBody }, index) {
    if (index !== 7) return;
    // The template that made the machine made its disk too.
    const { location, properties } = responseBody;
    const empty = { diskSizeGB: 127, osType: "Windows", creationData: { createOption: "Empty" } };
    await sandbox.request("PUT", properties.storageProfile.osDisk.managedDisk.id, { location, properties: empty });
  },
});
