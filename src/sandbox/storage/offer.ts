import { CLOUDS, cloudAt } from "../core/account.ts";
import { badRequest, oneOf } from "../core/errors.ts";
import type { Resource } from "../core/family.ts";
import type { Doc } from "../core/json.ts";

export const ACCOUNT_TYPE = "Microsoft.Storage/storageAccounts";
export const ZONED_SUFFIX = "storage.azure.net";

const REGIONAL = ["Standard_LRS", "Standard_GRS", "Standard_RAGRS"];
const PREMIUM = ["Premium_LRS", "Premium_ZRS"];
const PROVISIONED = ["LRS", "ZRS", "GRS", "GZRS"].map((replication) => `StandardV2_${replication}`);

const SKUS_BY_KIND: Record<string, string[]> = {
  Storage: [...REGIONAL, "Standard_ZRS", "Premium_LRS"],
  StorageV2: [...REGIONAL, "Standard_ZRS", "Standard_GZRS", "Standard_RAGZRS", ...PREMIUM],
  BlobStorage: REGIONAL,
  BlockBlobStorage: PREMIUM,
  FileStorage: [...PREMIUM, "PremiumV2_LRS", "PremiumV2_ZRS", ...PROVISIONED],
};

const REGION_PAIRS = [
  ["westeurope", "northeurope"],
  ["westus", "eastus"],
  ["eastus2", "centralus"],
  ["westus2", "westcentralus"],
  ["uksouth", "ukwest"],
];

/** The kind and the SKU, which Azure sells only in some pairs. */
export function checkedOffer(kindSent: unknown, skuSent: unknown): Doc {
  const kind = oneOf(kindSent, Object.keys(SKUS_BY_KIND), "kind", "InvalidValuesForRequestParameters");
  const name = oneOf(skuSent, SKUS_BY_KIND[kind] ?? [], `For the kind ${kind}, sku.name`, "InvalidAccountType");
  return { kind, sku: { name, tier: name.startsWith("Premium") ? "Premium" : "Standard" } };
}

export function checkConversion(previous: Resource, { kind, sku }: Doc): void {
  if (kind !== previous.kind && (kind !== "StorageV2" || !["Storage", "BlobStorage"].includes(previous.kind))) {
    throw badRequest("AccountPropertyCannotBeUpdated", `An account of kind ${previous.kind} cannot become ${kind}.`);
  }
  const family = (name: string): string => `${name.split("_")[0]} ${name.endsWith("ZRS")}`;
  if (family(sku.name) !== family(previous.sku.name)) {
    throw badRequest("StorageAccountTypeConversionNotAllowed", `${previous.sku.name} cannot become ${sku.name}.`);
  }
}

/** The services that an account has, by the word in their host names. */
export function servicesOf({ kind, sku }: Doc): string[] {
  if (kind === "FileStorage") return ["file"];
  if (kind === "BlockBlobStorage") return ["dfs", "web", "blob"];
  if (kind === "BlobStorage") return ["dfs", "blob", "table"];
  const isBlobOnly = sku.tier === "Premium" || (kind === "Storage" && sku.name === "Standard_ZRS");
  const newer = kind === "StorageV2" ? (isBlobOnly ? ["web"] : ["dfs", "web"]) : [];
  return [...newer, "blob", ...(isBlobOnly ? [] : ["queue", "table", "file"])];
}

/** Where the account is, and the URLs that it answers at in the cloud of `armHost`. */
export function placesOf(account: Resource, armHost: string): Doc {
  const { name, location, sku, properties } = account;
  const { publishMicrosoftEndpoints, publishInternetEndpoints } = properties.routingPreference ?? {};
  const suffix = (cloudAt(armHost) ?? CLOUDS[0]).suffixes.storage;
  const domain = (service: string): string => {
    if (properties.dnsEndpointType === "AzureDnsZone") return `z5.${service}.${ZONED_SUFFIX}`;
    return `${service === "web" ? "z5." : ""}${service}.${suffix}`;
  };
  const urls = (label: string, services: string[]): Doc =>
    Object.fromEntries(services.map((service) => [service, `https://${label}.${domain(service)}/`]));
  const endpoints = (site: string, services: string[]): Doc => {
    const routed = services.filter((service) => service !== "queue" && service !== "table");
    return {
      ...urls(name + site, services),
      ...(publishMicrosoftEndpoints && { microsoftEndpoints: urls(`${name}-microsoftrouting${site}`, services) }),
      ...(publishInternetEndpoints && { internetEndpoints: urls(`${name}-internetrouting${site}`, routed) }),
    };
  };
  const services = servicesOf(account);
  const readable = services.filter((service) => service !== "file");
  const pair = REGION_PAIRS.find((regions) => regions.includes(location))?.find((region) => region !== location);
  return {
    primaryEndpoints: endpoints("", services),
    primaryLocation: location,
    statusOfPrimary: "available",
    ...(/GZ?RS$/.test(sku.name) && { secondaryLocation: pair ?? "northeurope", statusOfSecondary: "available" }),
    ...(sku.name.includes("_RA") && { secondaryEndpoints: endpoints("-secondary", readable) }),
  };
}
