import type { Family } from "../core/family.ts";
import { disk } from "./disk.ts";
import { encryptDisk } from "./encryption.ts";
import { skuRoute } from "./skus.ts";

export const disks: Family = { types: [disk], routes: [skuRoute], actors: [encryptDisk] };
