import { DEFAULT_RULE_WORDING, MADE_UP_ADDRESS, replay } from "./replay.ts";

replay("tags-api");
replay("tags-patch", { tolerate: [MADE_UP_ADDRESS] });
replay("disk", {
  tolerate: [
    {
      path: /headers\.location/,
      calls: [12],
      reason: "a running operation repeats Location in other recordings, and not in this one",
    },
  ],
});
replay("nsg-if-match", { tolerate: [DEFAULT_RULE_WORDING] });
replay("nsg-rules", { tolerate: [DEFAULT_RULE_WORDING] });
replay("nsg-2025", {
  tolerate: [
    DEFAULT_RULE_WORDING,
    { path: /error\.code$/, calls: [23], reason: "Azure gave two different 404s for like requests in a deleted group" },
  ],
});
