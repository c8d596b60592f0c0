import type { Family } from "../definition/definition.ts";
import { disk, diskData } from "./disk.ts";

export const compute: Family = { resources: [disk], dataSources: [diskData] };
