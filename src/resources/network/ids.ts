import { inGroup } from "../definition/ids.ts";

const network = (typeAndName: string): string => inGroup(`Microsoft.Network/${typeAndName}`);

export const SECURITY_GROUP_ID: string = network("networkSecurityGroups/{name}");
export const VIRTUAL_NETWORK_ID: string = network("virtualNetworks/{name}");
export const SUBNET_ID: string = network("virtualNetworks/{virtual_network_name}/subnets/{name}");
export const ROUTE_TABLE_ID: string = network("routeTables/{name}");
export const ROUTE_ID: string = network("routeTables/{route_table_name}/routes/{name}");
export const PUBLIC_IP_ID: string = network("publicIPAddresses/{name}");
export const INTERFACE_ID: string = network("networkInterfaces/{name}");

export const ADDRESS_POOL_ID: string = network("networkManagers/{manager}/ipamPools/{name}");
export const BACKEND_POOL_ID: string = network("applicationGateways/{gateway}/backendAddressPools/{name}");
export const DDOS_PLAN_ID: string = network("ddosProtectionPlans/{name}");
export const ENDPOINT_POLICY_ID: string = network("serviceEndpointPolicies/{name}");
export const FRONTEND_ID: string = network("loadBalancers/{balancer}/frontendIPConfigurations/{name}");
export const PUBLIC_PREFIX_ID: string = network("publicIPPrefixes/{name}");
