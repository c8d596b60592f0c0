import {
  entry,
  IDENTITY_ID,
  listener,
  POLICY_ID,
  PUBLIC_IP_ID,
  rule,
  SURROUNDINGS,
  subnetId,
} from "../../support/gateway.ts";
import type { ParityCase } from "../case.ts";

const base64 = (text: string) => Buffer.from(text).toString("base64");
const pem = (text: string) => `-----BEGIN CERTIFICATE-----\n${base64(text)}\n-----END CERTIFICATE-----\n`;
const secret = (name: string) => `https://edge.vault.azure.net/secrets/${name}`;

/** A block without a name. */
const block = (type: string, values: object, inner = "") => entry(type, "", values, inner).replace('name = ""\n', "");
const errorPage = (code: number) =>
  block("custom_error_configuration", {
    status_code: `HttpStatus${code}`,
    custom_error_page_url: `https://example.com/${code}.html`,
  });

const DESTINATION = { backend_address_pool_name: "placeholder", backend_http_settings_name: "placeholder" };
const PREDEFINED = block("ssl_policy", { policy_type: "Predefined", policy_name: "AppGwSslPolicy20220101S" });
const CUSTOM = block("ssl_policy", {
  policy_type: "CustomV2",
  min_protocol_version: "TLSv1_2",
  cipher_suites: ["TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"],
});
const DISABLED = block("ssl_policy", { disabled_protocols: ["TLSv1_0", "TLSv1_1"] });

/** HTTP routing, with everything that it can have. The second step changes, adds or removes a part of each block. */
function web(first: boolean) {
  const pick = (before, after) => (first ? before : after);
  const pathRules = [
    entry("path_rule", "api", {
      paths: pick(["/api/*"], ["/v2/*", "/api/*"]),
      ...DESTINATION,
      ...pick({ rewrite_rule_set_name: "headers", firewall_policy_id: POLICY_ID }, {}),
    }),
    entry("path_rule", "old", { paths: ["/old/*"], redirect_configuration_name: "away" }),
  ];
  const probe = { interval: 30, timeout: pick(10, 20), unhealthy_threshold: 3, path: "/health" };
  return `
  resource "azurerm_application_gateway" "web" {
    name                              = "web"
    resource_group_name               = "edge"
    location                          = "West Europe"
    zones                             = ["1", "2"]
    tags                              = { step = "${pick(1, 2)}" }
    http2_enabled                     = ${first}
    fips_enabled                      = ${first}
    force_firewall_policy_association = ${first}
    ${pick(`firewall_policy_id = "${POLICY_ID}"`, "")}
    ${entry("sku", "WAF_v2", { tier: "WAF_v2", ...pick({}, { capacity: 3 }) })}
    ${pick(block("autoscale_configuration", { min_capacity: 0, max_capacity: 10 }), "")}
    ${block("identity", { type: "UserAssigned", identity_ids: [IDENTITY_ID] })}
    ${block("global", { request_buffering_enabled: first, response_buffering_enabled: false })}
    ${errorPage(502)} ${pick("", errorPage(403))}

    ${entry("gateway_ip_configuration", "subnet", { subnet_id: subnetId(0) })}
    ${entry("frontend_ip_configuration", "public", { public_ip_address_id: PUBLIC_IP_ID, ...pick({ private_link_configuration_name: "link" }, {}) })}
    ${entry("frontend_ip_configuration", "private", { subnet_id: subnetId(0), private_ip_address_allocation: "Static", private_ip_address: pick("10.0.0.10", "10.0.0.11") })}
    ${entry("private_link_configuration", "link", {}, entry("ip_configuration", "primary", { subnet_id: subnetId(3), primary: true, private_ip_address_allocation: "Static", private_ip_address: pick("10.0.3.10", "10.0.3.11") }))}
    ${entry("frontend_port", "http", { port: pick(80, 8080) })}
    ${entry("frontend_port", "https", { port: 443 })}

    ${entry("ssl_certificate", "no-password", { data: base64(pick("one", "two")), password: "" })}
    ${entry("ssl_certificate", "password", { data: base64("three"), password: pick("first-password", "second-password") })}
    ${entry("ssl_certificate", "vault", { key_vault_secret_id: secret(pick("tls", "renewed")) })}
    ${entry("ssl_certificate", "moves", pick({ data: base64("four"), password: "third-password" }, { key_vault_secret_id: secret("moved") }))}
    ${pick("", entry("trusted_root_certificate", "newer", { data: base64("newer root") }))}
    ${entry("trusted_root_certificate", "root", { data: pem("root") })}
    ${entry("trusted_root_certificate", "vault", { key_vault_secret_id: secret("root") })}
    ${entry("trusted_client_certificate", "clients", { data: pem(pick("clients", "other clients")) })}
    ${entry("authentication_certificate", "backend", { data: pem(pick("backend", "other backend")) })}
    ${pick(PREDEFINED, CUSTOM)}
    ${entry("ssl_profile", "mutual", { trusted_client_certificate_names: ["clients"], verify_client_certificate_issuer_dn: first, ...pick({ verify_client_certificate_revocation: "OCSP" }, {}) }, pick(CUSTOM, PREDEFINED))}
    ${entry("ssl_profile", "legacy", { verify_client_cert_issuer_dn: !first }, pick(DISABLED, ""))}

    ${listener("plain", pick({ host_name: "example.com" }, { host_names: ["example.com", "*.example.com"] }))}
    ${listener(pick("old", "new"), { frontend_ip_configuration_name: "private" })}
    ${entry("http_listener", "secure", { frontend_ip_configuration_name: "public", frontend_port_name: "https", protocol: "Https", host_names: ["example.com"], ssl_certificate_name: pick("no-password", "vault"), ...pick({ require_sni: true, ssl_profile_name: "mutual", firewall_policy_id: POLICY_ID }, {}) }, errorPage(pick(403, 404)))}

    ${entry("backend_address_pool", "placeholder", { fqdns: pick(["a.example.com"], []), ip_addresses: pick(["10.1.0.4", "10.1.0.5"], ["10.1.0.5", "10.1.0.6"]) })}
    ${entry("backend_http_settings", "placeholder", { port: 80, protocol: "Http", cookie_based_affinity: pick("Enabled", "Disabled"), ...pick({ affinity_cookie_name: "affinity", path: "/app/", host_name: "app.example.com", request_timeout: 60, probe_name: "host" }, {}) }, pick(block("connection_draining", { enabled: true, drain_timeout_sec: 60 }), ""))}
    ${entry("backend_http_settings", "secure", { port: 443, protocol: "Https", cookie_based_affinity: "Disabled", dedicated_backend_connection_enabled: first, pick_host_name_from_backend_address: true, probe_name: "picked", trusted_root_certificate_names: pick(["root", "vault"], ["newer", "root"]) }, pick(entry("authentication_certificate", "backend"), ""))}
    ${entry("probe", "host", { ...probe, protocol: "Http", host: "app.example.com", ...pick({ port: 8080, minimum_servers: 1 }, {}) }, pick(block("match", { body: "ok", status_code: ["200", "204"] }), ""))}
    ${entry("probe", "picked", { ...probe, protocol: "Https", pick_host_name_from_backend_http_settings: true }, pick("", block("match", { status_code: ["200-299"] })))}

    ${rule(pick("old", "new"), 30, pick({ rewrite_rule_set_name: "headers" }, {}))}
    ${entry("request_routing_rule", "plain", { priority: pick(10, 11), rule_type: "Basic", http_listener_name: "plain", ...pick({ redirect_configuration_name: "to-https" }, DESTINATION) })}
    ${entry("request_routing_rule", "secure", { priority: 20, rule_type: "PathBasedRouting", http_listener_name: "secure", url_path_map_name: "paths" })}
    ${entry("url_path_map", "paths", pick({ default_backend_address_pool_name: "placeholder", default_backend_http_settings_name: "secure", default_rewrite_rule_set_name: "headers" }, { default_redirect_configuration_name: "away" }), pick(pathRules, pathRules.toReversed()).join(""))}
    ${entry("redirect_configuration", "to-https", { redirect_type: "Permanent", include_path: first, include_query_string: first, ...pick({ target_listener_name: "secure" }, { target_url: "https://example.com" }) })}
    ${entry("redirect_configuration", "away", { redirect_type: pick("Found", "SeeOther"), target_url: "https://example.org" })}

    rewrite_rule_set {
      name = "headers"
      ${pick("", entry("rewrite_rule", "earlier", { rule_sequence: 1 }, block("url", { path: "/both" })))}
      rewrite_rule {
        name          = "all"
        rule_sequence = ${pick(10, 20)}
        ${block("condition", { variable: "var_uri_path", pattern: "/(.*)", ignore_case: first, negate: !first })}
        ${block("request_header_configuration", { header_name: "X-Step", header_value: pick("1", "2") })}
        ${pick(block("response_header_configuration", { header_name: "Server", header_value: "" }), "")}
        ${block("url", pick({ path: "/new", components: "path_only", reroute: true }, { query_string: "a=b", components: "query_string_only" }))}
      }
    }
  }`;
}

/** TCP and TLS routing, and the firewall's older settings. It moves to another subnet, which needs a stop. */
function streams(first: boolean) {
  const pick = (before, after) => (first ? before : after);
  const front = { frontend_ip_configuration_name: "private" };
  const subnet_id = subnetId(pick(1, 2));
  return `
  resource "azurerm_application_gateway" "streams" {
    name                = "streams"
    resource_group_name = "edge"
    location            = "westeurope"
    enable_http2        = ${!first}
    ${entry("sku", "WAF_v2", { tier: "WAF_v2", ...pick({ capacity: 2 }, {}) })}
    ${pick("", block("autoscale_configuration", { min_capacity: 1 }))}
    ${pick(DISABLED, PREDEFINED)}
    ${entry("gateway_ip_configuration", "subnet", { subnet_id })}
    ${entry("frontend_ip_configuration", "private", { subnet_id, private_ip_address_allocation: "Static", private_ip_address: pick("10.0.1.10", "10.0.2.10") })}
    ${entry("frontend_port", "sql", { port: 1433 })}
    ${entry("frontend_port", "amqp", { port: 5671 })}
    ${entry("ssl_certificate", "tls", { data: base64("unchanged"), password: "fourth-password" })}
    ${entry("trusted_root_certificate", "root", { data: base64("root") })}
    ${entry("ssl_profile", "plain")}
    ${entry("backend_address_pool", "servers", { ip_addresses: ["10.2.0.4"] })}
    ${entry("probe", "tcp", { protocol: "Tcp", interval: 30, timeout: 30, unhealthy_threshold: 2, proxy_protocol_header_enabled: first })}
    ${entry("backend", "tcp", { port: 1433, protocol: "Tcp", ...pick({ client_ip_preservation_enabled: true, probe_name: "tcp", timeout_in_seconds: 60 }, {}) })}
    ${entry("backend", "tls", { port: 5671, protocol: "Tls", host_name: pick("a.example.com", "b.example.com"), trusted_root_certificate_names: pick(["root"], []) })}
    ${entry("listener", "tcp", { ...front, frontend_port_name: "sql", protocol: "Tcp" })}
    ${entry("listener", "tls", { ...front, frontend_port_name: "amqp", protocol: "Tls", ssl_certificate_name: "tls", ...pick({ ssl_profile_name: "plain", host_names: ["mq.example.com"] }, {}) })}
    ${entry("routing_rule", "main", { priority: pick(1, 2), listener_name: pick("tcp", "tls"), backend_name: pick("tcp", "tls"), backend_address_pool_name: "servers" })}
    waf_configuration {
      enabled          = ${first}
      firewall_mode    = "${pick("Prevention", "Detection")}"
      rule_set_type    = "OWASP"
      rule_set_version = "3.2"
      ${pick("file_upload_limit_mb = 750\nrequest_body_check = false\nmax_request_body_size_kb = 64", "")}
      ${block("disabled_rule_group", { rule_group_name: "REQUEST-942-APPLICATION-ATTACK-SQLI", rules: pick([942100, 942110], [942110]) })}
      ${pick(block("disabled_rule_group", { rule_group_name: "General" }), "")}
      ${block("exclusion", { match_variable: "RequestCookieNames", ...pick({ selector_match_operator: "StartsWith", selector: "session" }, {}) })}
    }
  }`;
}

export const parityCase: ParityCase = {
  existing: SURROUNDINGS,
  differences: [
    {
      at: "* state azurerm_application_gateway.web probe[*].match[0]",
      reason: "the default match that Azure fills in stays out of state, so that it is not taken for another writer's",
    },
  ],
  steps: [web(true) + streams(true), web(false) + streams(false)],
};
