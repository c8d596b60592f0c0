import { isIP } from "node:net";
import type { Doc } from "../core/json.ts";
import { networkError } from "../network/network-type.ts";
import { isV2 } from "./collections.ts";

/** Refuses a gateway whose parts do not fit together. References are resolved by now. */
export function checkGateway(properties: Doc, identity: Doc | undefined): void {
  checkCapacity(properties);
  const needs = (lists: string[]): void => {
    if (lists.some((list) => properties[list]?.length > 0)) return;
    throw networkError("ApplicationGatewayMustHaveAtleastOneResourceOfType", `A gateway needs ${lists.join(" or ")}.`);
  };
  for (const list of ["gatewayIPConfigurations", "frontendIPConfigurations", "frontendPorts"]) needs([list]);
  needs(["httpListeners", "listeners"]);
  needs(["requestRoutingRules", "routingRules"]);

  const { frontendPorts, httpListeners, requestRoutingRules, routingRules = [] } = properties;
  refuseShared(frontendPorts, "FrontendPortsUsingSamePortNumber", "port", ({ port }) => port);
  refuseShared(requestRoutingRules, "RequestRoutingRulePriorityMustBeUnique", "priority", ({ priority }) => priority);
  refuseShared(routingRules, "RoutingRulePriorityMustBeUnique", "priority", ({ priority }) => priority);
  refuseShared(requestRoutingRules, "ListenerCannotBeUsedByMultipleRules", "listener", (rule) => rule.httpListener.id);
  refuseShared(httpListeners, "HttpListenersUsingSameFrontendPortAndFrontendIpConfig", "address", (listener) =>
    [listener.frontendIPConfiguration.id, listener.frontendPort.id, listener.hostName, ...listener.hostNames].join(),
  );

  const refuse = (list: string, code: string, fault: string, isWrong: (entry: Doc) => unknown): void => {
    const entry = properties[list]?.find((candidate: Doc) => isWrong(candidate.properties));
    if (entry) throw networkError(`ApplicationGateway${code}`, `${entry.id} ${fault}.`);
  };
  refuse(
    "requestRoutingRules",
    "RequestRoutingRulePriorityCannotBeEmpty",
    "needs a priority",
    ({ priority }) => isV2(properties) && !priority,
  );
  refuse(
    "httpListeners",
    "HttpsListenerMustReferenceSslCert",
    "needs a certificate",
    ({ protocol, sslCertificate }) => protocol === "Https" && !sslCertificate,
  );
  refuse("backendAddressPools", "BackendAddressNotValid", "has a malformed address", ({ backendAddresses }) =>
    backendAddresses.some(({ ipAddress, fqdn }: Doc) => !fqdn && !isIP(ipAddress ?? "")),
  );
  for (const list of ["sslCertificates", "trustedRootCertificates"]) {
    refuse(
      list,
      "KeyVaultSecretRequiresUserAssignedIdentity",
      "is in a key vault, so the gateway needs a user-assigned identity",
      ({ keyVaultSecretId }) => keyVaultSecretId && !identity?.userAssignedIdentities,
    );
  }
}

function checkCapacity({ sku, autoscaleConfiguration: scale }: Doc): void {
  if (Boolean(scale) === Boolean(sku.capacity)) {
    throw networkError(
      "ApplicationGatewayV2SkuMustSpecifyEitherCapacityOrAutoscaleConfiguration",
      "A gateway needs a capacity or an autoscaleConfiguration, and not both.",
    );
  }
  if (scale?.maxCapacity < scale?.minCapacity) {
    throw networkError("ApplicationGatewayInvalidAutoscaleConfiguration", "maxCapacity is less than minCapacity.");
  }
}

function refuseShared(entries: Doc[], code: string, what: string, keyOf: (properties: Doc) => unknown): void {
  const seen = new Map<unknown, string>();
  for (const { name, properties } of entries) {
    const key = keyOf(properties);
    if (key !== undefined && seen.has(key)) {
      throw networkError(`ApplicationGateway${code}`, `${seen.get(key)} and ${name} have the same ${what}.`);
    }
    seen.set(key, name);
  }
}
