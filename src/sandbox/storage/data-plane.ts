import { createHmac } from "node:crypto";
import { CLIENT_ADDRESS, CLOUDS } from "../core/account.ts";
import type { Call, Reply } from "../core/call.ts";
import { ArmError, badRequest } from "../core/errors.ts";
import type { Context, Host, Resource } from "../core/family.ts";
import { type Doc, pick, withoutNulls } from "../core/json.ts";
import { accountNamed } from "./account.ts";
import { admitsClient } from "./firewall.ts";
import { ZONED_SUFFIX } from "./offer.ts";
import { serviceId } from "./services.ts";

const SECTIONS: Record<string, string[]> = {
  blob: ["cors", "staticWebsite"],
  queue: ["logging", "hourMetrics", "minuteMetrics", "cors"],
};
const STANDARD_HEADERS = `content-encoding content-language content-length content-md5 content-type date
  if-modified-since if-match if-none-match if-unmodified-since range`.split(/\s+/);
const XML = { "content-type": "application/xml" };

function signature(call: Call, account: string, key: string): string {
  const standard = STANDARD_HEADERS.map((name) => (call.headers[name] === "0" ? "" : (call.headers[name] ?? "")));
  const lines = (pairs: [string, unknown][]): string[] =>
    pairs.sort(([left], [right]) => (left < right ? -1 : 1)).map((pair) => pair.join(":"));
  const own = lines(Object.entries(call.headers).filter(([name]) => name.startsWith("x-ms-")));
  const text = [call.method, ...standard, ...own, `/${account}${call.path}`, ...lines([...call.query])].join("\n");
  return createHmac("sha256", Buffer.from(key, "base64")).update(text).digest("base64");
}

function authorize(account: Resource, { cloud, call }: Context): void {
  const { authorization = "" } = call.headers;
  if (!authorization.startsWith("SharedKey ")) {
    const problem = cloud.tokens.check(call, ["https://storage.azure.com", `https://${call.host}`]);
    const code = problem === "missing" ? "NoAuthenticationInformation" : "InvalidAuthenticationInfo";
    if (problem) throw new ArmError(401, code, "The request needs a valid storage token or a signature.");
  } else if (account.properties.allowSharedKeyAccess === false) {
    throw new ArmError(403, "KeyBasedAuthenticationNotPermitted", "This account does not accept its keys.");
  } else {
    const signs = (key: string): boolean =>
      authorization === `SharedKey ${account.name}:${signature(call, account.name, key)}`;
    if (!account.hidden?.keys.some(signs)) throw new ArmError(403, "AuthenticationFailed", "The signature is wrong.");
  }
  if (!admitsClient(account)) {
    throw new ArmError(403, "AuthorizationFailure", `The account's firewall does not admit ${CLIENT_ADDRESS}.`);
  }
}

/** The stored settings that a call is about, once it has been let in. */
function settingsFor(context: Context): [stored: Resource, sections: string[]] {
  const { cloud, call } = context;
  const [, name = "", service = ""] = /^([^.]+)\.(?:z\d+\.)?(\w+)/.exec(call.host) ?? [];
  const account = accountNamed(cloud, name);
  const stored = account && cloud.store.find(serviceId(account.id, service));
  if (!account || !stored) throw new ArmError(404, "ResourceNotFound", `No account answers at ${call.host}.`);
  authorize(account, context);
  const isProperties = call.query.get("restype") === "service" && call.query.get("comp") === "properties";
  if (call.path !== "/" || !isProperties || !["GET", "PUT"].includes(call.method)) {
    throw badRequest("UnsupportedQueryParameter", "The sandbox serves only a service's properties, and holds no data.");
  }
  return [stored, SECTIONS[service] ?? []];
}

function checkMetrics({ hourMetrics, minuteMetrics }: Doc): void {
  if ([hourMetrics, minuteMetrics].some((metrics) => metrics && metrics.enabled !== "includeAPIs" in metrics)) {
    throw badRequest("InvalidXmlDocument", "IncludeAPIs goes with metrics that are enabled, and only with those.");
  }
}

export const dataPlane: Host = {
  hosts: [...CLOUDS.map(({ suffixes }) => suffixes.storage), ZONED_SUFFIX].flatMap((suffix) =>
    Object.keys(SECTIONS).map((service) => `*.${service}.${suffix}`),
  ),
  resolves(host, cloud): boolean {
    const account = accountNamed(cloud, host.split(".")[0] ?? "");
    return Date.parse(account?.properties.creationTime) + cloud.settings.dnsMs <= Date.now();
  },
  async handle(context): Promise<Reply> {
    const { settingsFromXml, toXml } = await import("./service-xml.ts");
    const { cloud, call } = context;
    try {
      const [stored, sections] = settingsFor(context);
      if (call.method === "GET") {
        return {
          status: 200,
          headers: XML,
          body: toXml("StorageServiceProperties", pick(stored.properties, sections)),
        };
      }
      const sent = withoutNulls(settingsFromXml(String(call.raw)));
      if (!sent) throw badRequest("InvalidXmlDocument", "The body must be a StorageServiceProperties document.");
      checkMetrics(sent);
      Object.assign(stored.properties, pick(sent, sections));
      cloud.store.save(stored);
      return { status: 202 };
    } catch (error) {
      if (!(error instanceof ArmError)) throw error;
      return {
        status: error.status,
        headers: { ...XML, "x-ms-error-code": error.code },
        body: toXml("Error", error.error),
      };
    }
  },
};
