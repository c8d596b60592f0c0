import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { ARM_HOST, SUBSCRIPTION_ID } from "../../../src/sandbox/core/account.ts";
import type { Doc } from "../../../src/sandbox/core/json.ts";
import { groupIdOf, nameOf, parsePath } from "../../../src/sandbox/core/resource-id.ts";
import { targetOf } from "../../../src/sandbox/core/target.ts";
import { type Sandbox, startSandbox } from "../../../src/sandbox/sandbox.ts";
import { https } from "../client.ts";
import { Comparer, type Difference } from "./compare.ts";

const RECORDINGS = fileURLToPath(new URL("../../../../shared/azure-recordings/", import.meta.url));
const POLL_HEADERS = ["azure-asyncoperation", "location"];

export interface Interaction {
  method: string;
  url: string;
  requestHeaders: Record<string, string>;
  requestBody: Doc | null;
  status: number;
  responseHeaders: Record<string, string>;
  responseBody: Doc | null;
}

export interface Tolerance {
  /** Tested against a difference's path, such as `body.properties.tier` or `headers.location`. */
  path: RegExp;
  /** Positions in the recording, from 0. The default is all. */
  calls?: number[];
  reason: string;
}

/** For any recording that shows a security group. */
export const DEFAULT_RULE_WORDING: Tolerance = {
  path: /defaultSecurityRules\.\d\.properties\.description$/,
  reason: "the sandbox describes the default rules in its own words",
};

/** For any recording that shows a public IP or a network interface. */
export const MADE_UP_ADDRESS: Tolerance = {
  path: /\.(ipAddress|macAddress|internalDomainNameSuffix|internalFqdn)$/,
  reason: "Azure picks public addresses, MAC addresses and internal DNS suffixes at random",
};

/** For any recording that shows a virtual network or a subnet. */
export const NETWORK_API_VERSIONS: Tolerance = {
  path: /\.(privateEndpointVNetPolicies|ipamPoolPrefixAllocations)$/,
  reason: "these keys come and go with the api-version",
};

export interface ReplayOptions {
  /** Each must excuse at least one difference, so that the list stays true. */
  tolerate?: Tolerance[];
  /** Calls to leave out, by position or by URL. Their polls are left out with them. */
  skip?: { calls: number[] | RegExp; reason: string }[];
  /** Writes that were sent while an earlier operation, which nobody polled, was still running. */
  overlapping?: number[];
  /** Text to replace throughout the recording, such as its tenant id or a `REDACTED` value. */
  replace?: Record<string, string>;
  /** Runs before each call, to create what the recording takes for granted. It may change the interaction. */
  before?(sandbox: Sandbox, interaction: Interaction, index: number): unknown;
}

/** Declares a test that sends a recording of real Azure to the sandbox, and compares the answers. */
export function replay(name: string, options: ReplayOptions = {}) {
  test(`answers as Azure did in ${name}`, async ({ skip }) => {
    skip(!existsSync(RECORDINGS), "the recordings are not in ../shared/azure-recordings");
    const sandbox = await startSandbox({ operationMs: 3_600_000 });
    onTestFinished(sandbox.close);
    const interactions = load(name, options.replace);
    const player = new Player(sandbox, interactions);
    const unused = new Set(options.tolerate);
    const unexplained: string[] = [];
    for (const [index, interaction] of interactions.entries()) {
      const { method, url } = interaction;
      if (options.skip?.some(({ calls }) => (Array.isArray(calls) ? calls.includes(index) : calls.test(url)))) continue;
      await player.ensureGroup(interaction);
      await options.before?.(sandbox, interaction, index);
      for (const { path, recorded, actual } of await player.play(interaction, index, options.overlapping)) {
        const excuse = options.tolerate?.find(
          (entry) => entry.path.test(path) && (entry.calls?.includes(index) ?? true),
        );
        if (excuse) unused.delete(excuse);
        else
          unexplained.push(
            `${index} ${method} ${nameOf(new URL(url).pathname)} ${path}: Azure ${brief(recorded)}, sandbox ${brief(actual)}`,
          );
      }
    }
    expect(unexplained).toEqual([]);
    expect(
      [...unused].map(({ reason }) => reason),
      "tolerances that excuse nothing",
    ).toEqual([]);
    expect(sandbox.requests.length).toBeGreaterThan(0);
  });
}

class Player {
  readonly #comparer = new Comparer();
  /** From recorded poll URLs to the sandbox's. */
  readonly #polls = new Map<string, string>();
  /** Groups and resources that the recording has mentioned. */
  readonly #met = new Set<string>();

  constructor(
    private readonly sandbox: Sandbox,
    private readonly interactions: Interaction[],
  ) {}

  /** Most recordings start after their resource group was made. */
  async ensureGroup({ method, url, responseBody }: Interaction) {
    const { pathname } = new URL(url);
    const id = groupIdOf(pathname);
    if (!parsePath(pathname).group || (id === pathname && method !== "DELETE")) return;
    if (this.#meet(id) && !this.sandbox.get(id) && responseBody?.error?.code !== "ResourceGroupNotFound") {
      await this.sandbox.request("PUT", id, { location: responseBody?.location ?? "westus" });
    }
  }

  async play(interaction: Interaction, index: number, overlapping: number[] = []): Promise<Difference[]> {
    const { method, url, requestBody, status, responseHeaders, responseBody } = interaction;
    const poll = this.#polls.get(url);
    if (!poll && (/\/(\w*operations|operationResults)\//i.test(url) || this.#seed(interaction))) return [];
    if (!overlapping.includes(index)) this.#passTime(interaction, index);
    const actual = await https(this.sandbox, method, poll ?? url, {
      headers: await this.#headers(interaction),
      body: requestBody ?? undefined,
    });
    for (const header of POLL_HEADERS) {
      const [recorded, ours] = [responseHeaders[header], actual.headers[header]];
      if (recorded?.startsWith("https:") && ours) this.#polls.set(recorded, ours);
    }
    const shown = (headers) => ({
      etag: headers.etag,
      ...Object.fromEntries([...POLL_HEADERS, "www-authenticate"].map((header) => [header, header in headers])),
      // Most recorders dropped Retry-After, so only its presence counts.
      "retry-after": "retry-after" in responseHeaders && "retry-after" in headers,
    });
    if (actual.status !== status)
      return [{ path: "status", recorded: status, actual: [actual.status, actual.body.error] }];
    return [
      ...this.#comparer.compare("headers", shown(responseHeaders), shown(actual.headers)),
      ...this.#comparer.compare("body", responseBody, actual.body || undefined),
    ];
  }

  /** A resource that first appears in a GET was made by a template: store it as it was shown. */
  #seed({ method, url, status, responseBody }: Interaction): boolean {
    const { cloud } = this.sandbox;
    const { host, pathname } = new URL(url);
    const target = host === ARM_HOST ? targetOf(cloud, pathname) : undefined;
    if (!target || target.list || target.tail.length > 0 || !this.#meet(target.id)) return false;
    if (method !== "GET" || status !== 200 || !responseBody?.id || cloud.send("GET", url).status === 200) return false;
    cloud.store.save({
      name: nameOf(target.id),
      properties: {},
      ...structuredClone(responseBody),
      id: responseBody.id,
      type: target.type.type,
    });
    return true;
  }

  /** Operations end when the recording shows that they had ended. */
  #passTime(interaction: Interaction, index: number) {
    const { operations } = this.sandbox.cloud;
    const operationAt = (url: string) => nameOf(new URL(this.#polls.get(url) ?? url).pathname);
    if (showsWork(interaction)) return;
    const later = this.interactions.slice(index + 1).filter((entry) => this.#polls.has(entry.url) && showsWork(entry));
    const stillRunning = new Set(later.map((entry) => operationAt(entry.url)));
    const isPoll = this.#polls.has(interaction.url);
    for (const operation of operations.running()) {
      if (isPoll ? operation.id === operationAt(interaction.url) : !stillRunning.has(operation.id))
        operations.finish(operation);
    }
  }

  async #headers({ url, requestHeaders, status }: Interaction) {
    const { host } = new URL(url);
    const audience = host === ARM_HOST ? host : host.slice(host.indexOf(".") + 1);
    const match = this.#comparer.etags.get(requestHeaders["if-match"] ?? "");
    return {
      ...requestHeaders,
      ...(match && { "if-match": match }),
      ...(status !== 401 && { authorization: `Bearer ${await this.sandbox.token(`https://${audience}`)}` }),
    };
  }

  /** Whether this is the first mention. */
  #meet(id: string): boolean {
    const isNew = !this.#met.has(id.toLowerCase());
    this.#met.add(id.toLowerCase());
    return isNew;
  }
}

function showsWork({ method, status, responseBody }: Interaction): boolean {
  if (status === 429 || /^AnotherOperationInProgress$|InUse|CannotBeDeleted$/.test(responseBody?.error?.code))
    return true;
  const state = responseBody?.status ?? responseBody?.properties?.provisioningState ?? "Succeeded";
  return method === "GET" && (status === 202 || !["Succeeded", "Failed", "Canceled"].includes(state));
}

function load(name: string, replace: Record<string, string> = {}): Interaction[] {
  let text = readFileSync(`${RECORDINGS}${name}.json`, "utf8");
  const subscription = { "/subscriptions/00000000-0000-0000-0000-000000000000": `/subscriptions/${SUBSCRIPTION_ID}` };
  for (const [from, to] of Object.entries({ ...subscription, ...replace })) text = text.replaceAll(from, to);
  return JSON.parse(text).interactions;
}

function brief(value: unknown): string {
  return JSON.stringify(value)?.slice(0, 300) ?? "nothing";
}
