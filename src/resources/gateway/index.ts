import type { Family } from "../definition/definition.ts";
import { applicationGateway } from "./gateway.ts";

export const gateway: Family = { resources: [applicationGateway] };
