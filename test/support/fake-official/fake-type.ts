import type { Schema } from "../../../src/protocol/schema.ts";

/** The one type that only the fake has. It is a resource, an ephemeral resource and an action. */
export const FAKE_TYPE = "azurerm_fake";

const name = { type: "string", required: true } as const;

export const FAKE_SCHEMA: Schema = {
  version: 0,
  block: {
    attributes: {
      name,
      /** What its apply does: "crash", or "wait" until Stop or SIGUSR2. */
      behaviour: { type: "string", optional: true },
      /** That of the provider block. */
      subscription_id: { type: "string", computed: true },
    },
    blocks: {},
  },
};

export const FAKE_ACTION_SCHEMA: Schema = { version: 0, block: { attributes: { name }, blocks: {} } };

/** The fake refuses a provider block that has this subscription. */
export const REFUSED_SUBSCRIPTION = "00000000-0000-0000-0000-00000000dead";
