import { badRequest } from "../core/errors.ts";
import type { Doc } from "../core/json.ts";

export const DISK_SKUS = [
  "Standard_LRS",
  "StandardSSD_LRS",
  "StandardSSD_ZRS",
  "Premium_LRS",
  "Premium_ZRS",
  "PremiumV2_LRS",
  "UltraSSD_LRS",
];

/** Premium SSD tiers: name, largest size in GiB, IOPS, MB/s. */
const PREMIUM_TIERS: [string, number, number, number][] = [
  ["P1", 4, 120, 25],
  ["P2", 8, 120, 25],
  ["P3", 16, 120, 25],
  ["P4", 32, 120, 25],
  ["P6", 64, 240, 50],
  ["P10", 128, 500, 100],
  ["P15", 256, 1100, 125],
  ["P20", 512, 2300, 150],
  ["P30", 1024, 5000, 200],
  ["P40", 2048, 7500, 250],
  ["P50", 4096, 7500, 250],
  ["P60", 8192, 16000, 500],
  ["P70", 16384, 18000, 750],
  ["P80", 32767, 20000, 900],
];

/** Whether the user chooses IOPS and throughput. Otherwise they follow from the size. */
export function isTunable(sku: string): boolean {
  return sku === "UltraSSD_LRS" || sku === "PremiumV2_LRS";
}

export function skuTier(sku: string): string {
  return sku.startsWith("Premium") ? "Premium" : sku.startsWith("Ultra") ? "Ultra" : "Standard";
}

/** The tier, IOPS and throughput of a disk. `chosenTier` is one that somebody asked for. */
export function performance(sku: string, sent: Doc, chosenTier: string | undefined): Doc {
  const size: number = sent.diskSizeGB;
  if (isTunable(sku)) {
    const [iops, throughput] = sku === "PremiumV2_LRS" ? [3000, 125] : [Math.min(size * 300, 500), 8];
    const diskIOPSReadWrite = sent.diskIOPSReadWrite ?? iops;
    const diskMBpsReadWrite = sent.diskMBpsReadWrite ?? throughput;
    return { tier: undefined, diskIOPSReadWrite, diskMBpsReadWrite };
  }
  const fixed = { diskIOPSReadOnly: undefined, diskMBpsReadOnly: undefined };
  if (!sku.startsWith("Premium")) {
    const ssd = sku.startsWith("StandardSSD");
    const [iops, throughput] = size <= 4096 ? [500, ssd ? 100 : 60] : [2000, ssd ? 400 : 300];
    return { ...fixed, tier: undefined, diskIOPSReadWrite: iops, diskMBpsReadWrite: throughput };
  }
  const baseline = PREMIUM_TIERS.findIndex(([, largest]) => size <= largest);
  const chosen = PREMIUM_TIERS.findIndex(([name]) => name === chosenTier);
  if (chosenTier && chosen < 0) throw badRequest("InvalidParameter", `There is no performance tier '${chosenTier}'.`);
  const [tier, , diskIOPSReadWrite, diskMBpsReadWrite] = PREMIUM_TIERS[Math.max(baseline, chosen)] ?? [];
  return { ...fixed, tier, diskIOPSReadWrite, diskMBpsReadWrite };
}
