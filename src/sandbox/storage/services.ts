import type { Cloud } from "../core/cloud.ts";
import { badRequest } from "../core/errors.ts";
import type { Resource, ResourceType } from "../core/family.ts";
import { type Doc, pick } from "../core/json.ts";
import { plainType } from "../core/plain-type.ts";
import { parentOf } from "../core/resource-id.ts";
import { ACCOUNT_TYPE, servicesOf } from "./offer.ts";

const OFF = { enabled: false };
const NO_CORS = { cors: { corsRules: [] } };
const NO_METRICS = { version: "1.0", enabled: false, retentionPolicy: OFF };

interface Service {
  defaults(account: Resource): Doc;
  /** Checks the settings as they will be, and completes them. */
  check?(next: Doc, previous: Doc, account: Resource): void;
}

const SERVICES: Record<string, Service> = {
  blob: {
    defaults: () => ({
      staticWebsite: OFF,
      ...NO_CORS,
      deleteRetentionPolicy: { allowPermanentDelete: false, ...OFF },
    }),
    check: checkBlobs,
  },
  file: {
    defaults: ({ sku }) => ({
      protocolSettings: { smb: sku.tier === "Premium" ? { multichannel: OFF } : {} },
      ...NO_CORS,
      shareDeleteRetentionPolicy: { enabled: true, days: 7 },
    }),
    check: checkFiles,
  },
  queue: {
    defaults: () => ({
      logging: { version: "1.0", read: false, write: false, delete: false, retentionPolicy: OFF },
      hourMetrics: NO_METRICS,
      minuteMetrics: NO_METRICS,
      ...NO_CORS,
    }),
  },
  table: { defaults: () => NO_CORS },
};

function checkBlobs(next: Doc, previous: Doc, { kind, properties: account }: Resource): void {
  const refuse = (message: string): never => {
    throw badRequest("ConflictFeatureEnabled", message);
  };
  next.deleteRetentionPolicy = { allowPermanentDelete: false, ...next.deleteRetentionPolicy };
  const { isVersioningEnabled, changeFeed, restorePolicy, deleteRetentionPolicy, lastAccessTimeTrackingPolicy } = next;
  if (kind === "Storage" && (isVersioningEnabled || changeFeed?.enabled || lastAccessTimeTrackingPolicy?.enable)) {
    throw badRequest("FeatureNotSupportedForAccount", "Versions, the change feed and access times need a newer kind.");
  }
  if (isVersioningEnabled && account.isHnsEnabled)
    refuse("Versioning and a hierarchical namespace exclude each other.");
  if (isVersioningEnabled === false && account.immutableStorageWithVersioning?.enabled) {
    refuse("An account with an immutability policy needs versioning.");
  }
  const canRestore = isVersioningEnabled && changeFeed?.enabled && deleteRetentionPolicy.days > restorePolicy?.days;
  if (restorePolicy?.enabled && !canRestore) {
    refuse("A restore policy needs versioning, the change feed and a longer delete retention.");
  }
  // Azure judges this by the restore policy that it holds, even in the request that turns it off.
  if (deleteRetentionPolicy.allowPermanentDelete && (restorePolicy?.enabled || previous.restorePolicy?.enabled)) {
    refuse("Turn the restore policy off before allowing permanent deletes.");
  }
}

function checkFiles(next: Doc, previous: Doc, { sku }: Resource): void {
  const sent = next.protocolSettings.smb ?? {};
  if (sent.multichannel && sku.tier !== "Premium") {
    throw badRequest("FeatureNotSupportedForAccount", "Only a premium account has an SMB Multichannel setting.");
  }
  const settings = Object.entries({ ...previous.protocolSettings.smb, ...sent });
  next.protocolSettings = { smb: Object.fromEntries(settings.filter(([, value]) => value !== "")) };
}

export function serviceId(accountId: string, service: string): string {
  return `${accountId}/${service}Services/default`;
}

/** An account has the settings of each of its services from the start. */
export function addServices(account: Resource, cloud: Cloud): void {
  for (const service of servicesOf(account)) {
    const id = serviceId(account.id, service);
    const properties = structuredClone(SERVICES[service]?.defaults(account));
    if (properties && !cloud.store.find(id)) {
      cloud.store.save({ id, name: "default", type: `${ACCOUNT_TYPE}/${service}Services`, properties });
    }
  }
}

function serviceType([service, { check }]: [string, Service]): ResourceType {
  return {
    type: `${ACCOUNT_TYPE}/${service}Services`,
    untracked: true,
    stateless: true,
    operations: { create: { status: 200 }, update: { status: 200 }, delete: { status: 200 } },
    put({ id, body, previous, cloud }): Doc {
      const account = cloud.store.find(parentOf(id));
      if (!account || !previous)
        throw badRequest("FeatureNotSupportedForAccount", `This account has no ${service} service.`);
      // A section that is sent replaces the stored one, and the others stay.
      const properties = { ...structuredClone(previous.properties), ...body.properties };
      properties.cors = { corsRules: properties.cors.corsRules ?? [] };
      if (properties.cors.corsRules.length > 5) throw badRequest("InvalidXmlDocument", "At most 5 CORS rules fit.");
      check?.(properties, previous.properties, account);
      return { properties };
    },
    view(copy, { cloud }): void {
      if (check) copy.sku = cloud.store.find(parentOf(copy.id))?.sku;
    },
    answer: (view, { call }) =>
      call.body?.properties ? { ...pick(view, ["id", "name", "type"]), ...call.body } : { ...call.body },
    checkDelete(): void {
      throw badRequest("HttpResourceNotFound", "A service's settings cannot be deleted.");
    },
  };
}

/** What the official provider's other storage types make. They are stored as they are sent. */
const PLAIN_CHILDREN = [
  "blobServices/containers",
  "fileServices/shares",
  "queueServices/queues",
  "tableServices/tables",
  "encryptionScopes",
  "inventoryPolicies",
  "managementPolicies",
];

export const serviceTypes: ResourceType[] = [
  ...Object.entries(SERVICES).map(serviceType),
  ...PLAIN_CHILDREN.map((child) => plainType(`${ACCOUNT_TYPE}/${child}`)),
];
