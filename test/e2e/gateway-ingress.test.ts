import { expect, test } from "vitest";
import { rebuilt } from "../../src/sandbox/gateway/ingress.ts";
import { addSurroundings, entry, gateway, gatewayId, listener, rule } from "../support/gateway.ts";
import { createProject } from "../support/project.ts";

const ID = gatewayId("main");
const ADDRESS = "azurerm_application_gateway.main";

const ignoring = (...names: string[]) => `lifecycle { ignore_changes = [${names.join()}] }`;
const THEIRS = [
  ...["backend_address_pool", "backend_http_settings", "http_listener", "probe", "redirect_configuration"],
  ...["request_routing_rule", "ssl_certificate", "url_path_map", "tags"],
];

/** All that the gateway holds, the certificates' secrets too, but for its size and what each write renews. */
function settingsIn(sandbox) {
  const renewed = ["etag", "maxCapacity", "provisioningState"];
  const stored = sandbox.cloud.store.find(ID);
  return JSON.parse(JSON.stringify(stored, (key, value) => (renewed.includes(key) ? undefined : value)));
}

test("raising max_capacity changes nothing else, whenever the ingress controller writes", async () => {
  const configure = (maxCapacity: number) => gateway(ignoring(...THEIRS, "frontend_port"), { maxCapacity });
  const project = await createProject({ hcl: configure(10) });
  const { sandbox } = project;
  await addSurroundings(sandbox);
  await project.apply();

  const ingress: string[] = [];
  let theirs: unknown;
  async function deploy(host: string) {
    ingress.push(host);
    await sandbox.act("agic", { gateway: "main", ingress, tls: true });
    theirs = settingsIn(sandbox);
  }
  /** Applies, checks what Azure holds, and returns the statuses of our writes. */
  async function raise(maxCapacity: number, ...args: string[]) {
    const from = sandbox.requests.length;
    project.write(configure(maxCapacity));
    expect((await project.apply(...args)).warnings).toBe("");
    const { autoscaleConfiguration, sslCertificates } = sandbox.get(ID).properties;
    expect(autoscaleConfiguration.maxCapacity).toBe(maxCapacity);
    expect(sslCertificates).toHaveLength(ingress.length);
    expect(settingsIn(sandbox)).toEqual(theirs);
    return sandbox.requests.slice(from).flatMap(({ method, status }) => (method === "PUT" ? status : []));
  }
  function atOurWrite(act: (next) => Promise<unknown>) {
    const remove = sandbox.intercept(({ method }, next) => {
      if (method !== "PUT") return;
      remove();
      return act(next);
    });
  }

  await deploy("shop.example.com/api");
  expect(JSON.stringify(theirs)).not.toContain("placeholder");
  expect(await raise(11)).toEqual([200]);

  // After the plan was saved.
  project.write(configure(12));
  const saved = await project.plan();
  await deploy("blog.example.com");
  expect(await raise(12, saved.file)).toEqual([200]);

  // Between our read and our write.
  atOurWrite(() => deploy("docs.example.com"));
  expect(await raise(13)).toEqual([412, 200]);

  // During our operation, from a read that it made before our write, so that our change is lost.
  atOurWrite(async (next) => {
    const stale = sandbox.get(ID);
    sandbox.settings.operationMs = 3_600_000;
    const reply = await next();
    sandbox.settings.operationMs = 20;
    ingress.push("jobs.example.com");
    const cluster = { id: "aks", namespace: "default", ingresses: ingress, pods: [], tls: true, prohibited: [] };
    sandbox.cloud.send("PUT", ID, rebuilt(stale, cluster));
    sandbox.cloud.operations.finishAll();
    theirs = settingsIn(sandbox);
    return reply;
  });
  expect(await raise(14)).toEqual([200, 200]);

  expect(await project.plan()).toMatchObject({ changes: {}, warnings: "" });
});

test("an entry stays while an entry of the other writer, or ours, names it", async () => {
  const project = await createProject({ cli: "tofu", hcl: gateway(entry("frontend_port", "tls", { port: 443 })) });
  const { sandbox } = project;
  const names = (list: string) => sandbox.get(ID).properties[list].map(({ name }) => name);
  await addSurroundings(sandbox);
  await project.apply();
  await sandbox.act("agic", { gateway: "main", ingress: ["shop.example.com"], tls: true });

  // The controller's listener took our port over, which we now drop.
  project.write(gateway(ignoring(...THEIRS), { maxCapacity: 11 }));
  expect((await project.apply()).warnings).toMatch(
    /Keeping frontend_port "tls".*"tls" is named by http_listener "fl-/s,
  );
  expect(names("frontendPorts")).toEqual(["http", "tls"]);

  // Our own listener names the controller's certificate. All else that it made goes.
  const secure = { frontend_port_name: "tls", protocol: "Https", ssl_certificate_name: "cert-default-shop-tls" };
  project.write(gateway(entry("frontend_port", "tls", { port: 443 }) + listener("secure", secure) + rule("secure", 5)));
  const { warnings } = await project.apply();
  expect(warnings).toContain('"cert-default-shop-tls" is named by http_listener "secure"');
  expect(warnings).toMatch(/Removing http_listener "fl-/);
  expect(names("httpListeners").sort()).toEqual(["placeholder", "secure"]);
  expect(sandbox.cloud.store.find(ID).hidden.sslCertificates["cert-default-shop-tls"].data).toBeTruthy();
  expect(project.state(ADDRESS).ssl_certificate).toMatchObject([{ name: "cert-default-shop-tls", data: "" }]);
});
