import { createHash } from "node:crypto";
import { type Doc, named, omit, sameText } from "../core/json.ts";
import { entriesOf } from "./collections.ts";

/** What the ingress controller finds in its cluster. */
export interface Cluster {
  id: string;
  namespace: string;
  /** Each is a host, perhaps with a path. */
  ingresses: string[];
  pods: string[];
  /** The ingresses have a TLS secret, and redirect HTTP to HTTPS. */
  tls: boolean;
  /** Shared mode: the hosts whose entries it must leave alone. */
  prohibited: string[];
}

/** It deletes from these lists whatever it did not make. */
const REBUILT = [
  "backendAddressPools",
  "backendHttpSettingsCollection",
  "probes",
  "httpListeners",
  "requestRoutingRules",
  "urlPathMaps",
  "redirectConfigurations",
];
/** Its API version is older than these. */
const UNKNOWN_TO_IT = ["listeners", "routingRules", "backendSettingsCollection"];
const LONGEST_NAME = 80;
const PROBE = { host: "localhost", path: "/", interval: 30, timeout: 30, unhealthyThreshold: 3 };

/** The body of the PUT that the ingress controller makes from the gateway that it read. */
export function rebuilt(gateway: Doc, cluster: Cluster): Doc {
  const draft = new Draft(gateway, cluster);
  const sites = new Map<string, string[]>();
  for (const ingress of cluster.ingresses) {
    const [host = "", ...path] = ingress.split("/");
    if (!cluster.prohibited.includes(host)) sites.set(host, [...(sites.get(host) ?? []), path.join("/")]);
  }
  for (const [host, paths] of sites) draft.addSite(host, paths);
  if (sites.size === 0) draft.addRule(draft.addListener(80), draft.fallback, 19_500);
  const tags = { ...gateway.tags, "managed-by-k8s-ingress": "sandbox", "ingress-for-aks-cluster-id": cluster.id };
  return { ...gateway, tags, properties: draft.finish() };
}

class Draft {
  readonly fallback: Doc;
  readonly #properties: Doc;

  constructor(
    private readonly gateway: Doc,
    private readonly cluster: Cluster,
  ) {
    this.#properties = structuredClone(omit(gateway.properties, UNKNOWN_TO_IT));
    const spared = servingHosts(gateway.properties, cluster.prohibited);
    for (const list of REBUILT) this.#keep(list, ({ id }) => spared.has(id));
    this.#keep("rewriteRuleSets", ({ name }) => !name.startsWith("crd-"));
    this.#add("probes", "defaultprobe-Https", { ...PROBE, protocol: "Https" });
    this.fallback = this.#addBackend(["defaultaddresspool", "defaulthttpsetting", "defaultprobe-Http"], []);
  }

  addSite(host: string, paths: string[]): void {
    const { namespace, tls, pods } = this.cluster;
    const [ingress] = host.split(".");
    const backendFor = (path: string): Doc => {
      const service = `${namespace}-${path.replace(/\W+/g, "-") || ingress}`;
      const names = [`pool-${service}-80-bp-80`, `bp-${service}-80-80-${ingress}`, `pb-${service}-80-${ingress}`];
      return this.#addBackend(names, pods);
    };
    const certificate = `cert-${namespace}-${ingress}-tls`;
    const upload = { data: Buffer.from(`PFX of ${certificate}`).toString("base64"), password: "sandbox" };
    const listener = tls
      ? this.addListener(443, host, this.#add("sslCertificates", certificate, upload))
      : this.addListener(80, host);
    const root = paths.includes("") ? backendFor("") : this.fallback;
    const pathRules = paths.filter(Boolean).map((path, index) => ({
      name: shortened(`pr-${namespace}-${ingress}-rule-0-path-${index}`),
      properties: { paths: [`/${path}*`], ...backendFor(path) },
    }));
    const map = {
      defaultBackendAddressPool: root.backendAddressPool,
      defaultBackendHttpSettings: root.backendHttpSettings,
      pathRules,
    };
    const byPath = pathRules.length > 0 && { urlPathMap: this.#add("urlPathMaps", `url-${hashIn(listener)}`, map) };
    this.addRule(listener, byPath ? { ruleType: "PathBasedRouting", ...byPath } : root);
    if (!tls) return;
    const redirect = {
      redirectType: "Permanent",
      targetListener: listener,
      includePath: true,
      includeQueryString: true,
    };
    this.addRule(this.addListener(80, host), {
      redirectConfiguration: this.#add("redirectConfigurations", `sslr-fl-${hashIn(listener)}`, redirect),
    });
  }

  addListener(port: number, host?: string, sslCertificate?: Doc): Doc {
    const { frontendPorts, frontendIPConfigurations: addresses } = this.#properties;
    const portName = frontendPorts.find(({ properties }: Doc) => properties.port === port)?.name ?? `fp-${port}`;
    return this.#add("httpListeners", `fl-${hashOf(`${host}:${port}`)}`, {
      frontendIPConfiguration: {
        id: (addresses.find(({ properties }: Doc) => properties.publicIPAddress) ?? addresses[0]).id,
      },
      frontendPort: this.#add("frontendPorts", portName, { port }),
      protocol: sslCertificate ? "Https" : "Http",
      hostNames: host ? [host] : [],
      sslCertificate,
    });
  }

  addRule(httpListener: Doc, destination: Doc, first = 19_000): void {
    const taken = this.#properties.requestRoutingRules.map(({ properties }: Doc) => properties.priority);
    let priority = first;
    while (taken.includes(priority)) priority += 5;
    const rule = { ruleType: "Basic", priority, httpListener, ...destination };
    this.#add("requestRoutingRules", `rr-${hashIn(httpListener)}`, rule);
  }

  finish(): Doc {
    const used: string[] = this.#properties.httpListeners.map(({ properties }: Doc) => properties.frontendPort.id);
    this.#keep("frontendPorts", ({ id }) => used.some((port) => sameText(port, id)));
    for (const list of [...REBUILT, "frontendPorts", "sslCertificates", "rewriteRuleSets"]) {
      this.#properties[list].sort((left: Doc, right: Doc) => (left.name < right.name ? -1 : 1));
    }
    return this.#properties;
  }

  #addBackend([pool = "", settings = "", probe = ""]: string[], pods: string[]): Doc {
    return {
      backendAddressPool: this.#add("backendAddressPools", pool, {
        backendAddresses: pods.map((ipAddress) => ({ ipAddress })),
      }),
      backendHttpSettings: this.#add("backendHttpSettingsCollection", settings, {
        port: 80,
        protocol: "Http",
        probe: this.#add("probes", probe, { ...PROBE, protocol: "Http" }),
      }),
    };
  }

  /** Adds or replaces an entry, and returns a reference to it. */
  #add(list: string, wanted: string, properties: Doc): Doc {
    const name = list === "sslCertificates" ? wanted : shortened(wanted);
    const id = `${this.gateway.id}/${list}/${name}`;
    const replaced = named(this.#properties[list], name);
    this.#keep(list, (entry) => entry !== replaced);
    this.#properties[list].push({ name, id, properties });
    return { id };
  }

  #keep(list: string, stays: (entry: Doc) => boolean): void {
    this.#properties[list] = this.#properties[list].filter(stays);
  }
}

/** The ids of the listeners for these hosts, of their rules, and of all that those lead to. */
function servingHosts(properties: Doc, hosts: string[]): Set<string> {
  const listeners = properties.httpListeners.filter(({ properties: { hostName, hostNames } }: Doc) =>
    [hostName, ...hostNames].some((host) => hosts.includes(host)),
  );
  const ids = new Set<string>(listeners.map(({ id }: Doc) => id));
  for (const rule of properties.requestRoutingRules) if (ids.has(rule.properties.httpListener.id)) ids.add(rule.id);
  const entries = entriesOf(properties);
  for (const id of ids) {
    for (const { collection, entry } of entries.filter(({ entry }) => `${entry.id}/`.startsWith(`${id}/`))) {
      const links = Object.keys(collection.links ?? {}).flatMap((property) => entry.properties[property] ?? []);
      for (const link of links) ids.add(link.id);
    }
  }
  return ids;
}

function hashOf(text: string): string {
  return createHash("md5").update(text).digest("hex");
}

/** A listener's rule, path map and redirect share its hash. */
function hashIn(listener: Doc): string {
  return listener.id.slice(-32);
}

function shortened(name: string): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 33)}-${hashOf(name)}` : name;
}
