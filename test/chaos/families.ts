import { disks } from "./families/disks.ts";
import { gateway } from "./families/gateway.ts";
import { security } from "./families/security.ts";
import type { Family } from "./model.ts";

export const FAMILIES: Record<string, Family> = { security, disks, gateway };
