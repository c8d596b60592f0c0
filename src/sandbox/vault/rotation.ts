import { type Actor, resourceArgument } from "../core/actor.ts";
import { badRequest, oneOf } from "../core/errors.ts";
import { type Doc, withoutNulls } from "../core/json.ts";
import { type Address, DAY_SECONDS, itemAt, saveItem, unixNow, versionAt } from "./items.ts";
import { createKey } from "./keys.ts";
import { VAULT_TYPE } from "./names.ts";

/** Every key has this action, unless its policy gives another time. */
const DEFAULT_NOTICE = { trigger: { timeBeforeExpiry: "P30D" }, action: { type: "Notify" } };

function daysIn(duration: string): number {
  const match = /^P(?=\d)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?$/.exec(duration);
  if (!match) throw badRequest("BadParameter", `'${duration}' is not a duration in years, months and days.`);
  const [, years = 0, months = 0, days = 0] = match;
  return Number(years) * 365 + Number(months) * 30 + Number(days);
}

export function rotationPolicyOf(address: Address): Doc {
  return itemAt(address).rotationPolicy ?? { id: null, lifetimeActions: [DEFAULT_NOTICE], attributes: {} };
}

export function setRotationPolicy(address: Address, body: Doc): Doc {
  const item = itemAt(address);
  const { lifetimeActions = [], attributes: { expiryTime } = {} } = withoutNulls(body);
  if (expiryTime && daysIn(expiryTime) < 28) throw badRequest("BadParameter", "expiryTime is at least 28 days.");
  const actions: Doc[] = lifetimeActions.map(({ trigger = {}, action }: Doc) => {
    const times = Object.values<string>(trigger);
    if (times.length !== 1 || times.some((time) => daysIn(time) < 7)) {
      throw badRequest("BadParameter", "A trigger has one time, of at least 7 days.");
    }
    return { trigger, action: { type: oneOf(action?.type, ["Rotate", "Notify"], "action.type", "BadParameter") } };
  });
  const rotationPolicy = {
    id: `${item.url}/rotationpolicy`,
    lifetimeActions: actions.some(({ action }) => action.type === "Notify") ? actions : [...actions, DEFAULT_NOTICE],
    attributes: { expiryTime, created: item.rotationPolicy?.attributes.created ?? unixNow(), updated: unixNow() },
  };
  saveItem(address.cloud, { ...item, rotationPolicy });
  return rotationPolicy;
}

/** A new version like the last, which expires as the rotation policy says. */
export function rotateKey(address: Address): Doc {
  const { key, tags, attributes, release_policy } = versionAt(address);
  const { expiryTime } = rotationPolicyOf(address).attributes;
  return createKey(address, {
    ...key,
    key_size: key.n && Buffer.from(key.n, "base64url").length * 8,
    attributes: { exportable: attributes.exportable, exp: expiryTime && unixNow() + daysIn(expiryTime) * DAY_SECONDS },
    tags,
    release_policy,
  });
}

export const rotateKeyActor: Actor = {
  name: "rotate-key",
  description: "Make a new version of a key, as its rotation policy does when the time has come",
  arguments: [
    resourceArgument("vault", "the key vault"),
    { name: "key", description: "the name of the key", kind: "text", positional: true, required: true },
  ],
  run({ vault: reference, key: name }, cloud): string {
    const vault = cloud.store.find(cloud.resolve(reference, VAULT_TYPE)) as Address["vault"];
    const { key, attributes } = rotateKey({ cloud, vault, collection: "keys", name });
    const expiry = attributes.exp
      ? `, which expires on ${new Date(attributes.exp * 1000).toISOString().slice(0, 10)}`
      : "";
    return `Key Vault rotated ${name} to version ${key.kid.split("/").at(-1)}${expiry}.`;
  },
};
