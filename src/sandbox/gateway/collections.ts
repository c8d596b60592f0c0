import type { Doc } from "../core/json.ts";

export const GATEWAY_TYPE = "Microsoft.Network/applicationGateways";

/** One of the gateway's lists of named entries. */
export interface Collection {
  defaults?: Doc;
  required?: readonly string[];
  /** Properties that point at entries of the same gateway, with the list that each must point into. */
  links?: Readonly<Record<string, string>>;
  /** A list of entries inside each entry, by its property. */
  inner?: readonly [string, Collection];
  most?: number;
  /** Gateways of the first generation do not show it. */
  v2?: boolean;
}

const DESTINATION = {
  backendAddressPool: "backendAddressPools",
  backendHttpSettings: "backendHttpSettingsCollection",
  redirectConfiguration: "redirectConfigurations",
  rewriteRuleSet: "rewriteRuleSets",
};

const LISTENER = {
  required: ["frontendIPConfiguration", "frontendPort", "protocol"],
  links: {
    frontendIPConfiguration: "frontendIPConfigurations",
    frontendPort: "frontendPorts",
    sslCertificate: "sslCertificates",
    sslProfile: "sslProfiles",
  },
  most: 200,
};

const BACKEND = {
  required: ["port", "protocol"],
  links: {
    probe: "probes",
    authenticationCertificates: "authenticationCertificates",
    trustedRootCertificates: "trustedRootCertificates",
  },
  most: 100,
};

export const COLLECTIONS: Readonly<Record<string, Collection>> = {
  gatewayIPConfigurations: { required: ["subnet"] },
  sslCertificates: { most: 100 },
  authenticationCertificates: {},
  trustedRootCertificates: { v2: true },
  trustedClientCertificates: { required: ["data"], v2: true },
  sslProfiles: { links: { trustedClientCertificates: "trustedClientCertificates" }, v2: true },
  frontendIPConfigurations: {
    defaults: { privateIPAllocationMethod: "Dynamic" },
    links: { privateLinkConfiguration: "privateLinkConfigurations" },
  },
  frontendPorts: { required: ["port"], most: 100 },
  backendAddressPools: { defaults: { backendAddresses: [] }, most: 100 },
  backendHttpSettingsCollection: {
    ...BACKEND,
    defaults: { cookieBasedAffinity: "Disabled", pickHostNameFromBackendAddress: false, requestTimeout: 30 },
  },
  backendSettingsCollection: { ...BACKEND, defaults: { timeout: 30 }, v2: true },
  httpListeners: { ...LISTENER, defaults: { hostNames: [], requireServerNameIndication: false, enableHttp3: false } },
  listeners: { ...LISTENER, defaults: { hostNames: [] }, v2: true },
  urlPathMaps: {
    links: {
      defaultBackendAddressPool: DESTINATION.backendAddressPool,
      defaultBackendHttpSettings: DESTINATION.backendHttpSettings,
      defaultRedirectConfiguration: DESTINATION.redirectConfiguration,
      defaultRewriteRuleSet: DESTINATION.rewriteRuleSet,
    },
    inner: ["pathRules", { required: ["paths"], links: DESTINATION }],
  },
  requestRoutingRules: {
    defaults: { ruleType: "Basic" },
    required: ["httpListener"],
    links: { ...DESTINATION, httpListener: "httpListeners", urlPathMap: "urlPathMaps" },
    most: 400,
  },
  routingRules: {
    required: ["listener", "backendAddressPool", "backendSettings", "priority"],
    links: {
      listener: "listeners",
      backendAddressPool: DESTINATION.backendAddressPool,
      backendSettings: "backendSettingsCollection",
    },
    v2: true,
  },
  probes: {
    defaults: { minServers: 0, pickHostNameFromBackendHttpSettings: false },
    required: ["protocol"],
  },
  rewriteRuleSets: { defaults: { rewriteRules: [] } },
  redirectConfigurations: { required: ["redirectType"], links: { targetListener: "httpListeners" } },
  privateLinkConfigurations: {
    inner: ["ipConfigurations", { defaults: { privateIPAllocationMethod: "Dynamic" }, required: ["subnet"] }],
    v2: true,
  },
};

/** An entry, with the list that it is in. */
export interface Placed {
  list: string;
  collection: Collection;
  entry: Doc;
}

/** Every entry of a gateway's `properties`, the inner ones too. */
export function entriesOf(properties: Doc, collections = Object.entries(COLLECTIONS)): Placed[] {
  return collections.flatMap(([list, collection]) =>
    (properties[list] ?? []).flatMap((entry: Doc) => [
      { list, collection, entry },
      ...(collection.inner ? entriesOf(entry.properties, [[...collection.inner]]) : []),
    ]),
  );
}

export function isV2(properties: Doc): boolean {
  return !["Standard", "WAF"].includes(properties.sku.tier);
}
