import { type Doc, sameText } from "../core/json.ts";

export interface MachineSize {
  name: string;
  cpus: number;
  dataDisks: number;
  premium: boolean;
}

const TABLE: [name: string, cpus: number, dataDisks: number, premium: boolean][] = [
  ["Standard_A1_v2", 1, 2, false],
  ["Standard_B1s", 1, 2, true],
  ["Standard_B2s", 2, 4, true],
  ["Standard_D2_v3", 2, 4, false],
  ["Standard_D2s_v3", 2, 4, true],
  ["Standard_D2s_v5", 2, 4, true],
  ["Standard_D4s_v3", 4, 8, true],
  ["Standard_D4s_v5", 4, 8, true],
  ["Standard_DS1_v2", 1, 4, true],
  ["Standard_DS2_v2", 2, 8, true],
  ["Standard_F2", 2, 8, false],
  ["Standard_F2s_v2", 2, 4, true],
  ["Standard_F4", 4, 16, false],
];

/** The sizes whose limits the sandbox knows. Any other is taken with no limits. */
export const MACHINE_SIZES: readonly MachineSize[] = TABLE.map(([name, cpus, dataDisks, premium]) => ({
  name,
  cpus,
  dataDisks,
  premium,
}));

export function sizeOf(properties: Doc): MachineSize | undefined {
  return MACHINE_SIZES.find(({ name }) => sameText(name, properties.hardwareProfile?.vmSize));
}

/** A cluster of hardware serves one series, which is the first letter of a size. */
export function shareCluster(left: string, right: string): boolean {
  return sameText(left.split("_")[1]?.[0], right.split("_")[1]?.[0]);
}
