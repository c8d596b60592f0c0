import type { Family } from "../core/family.ts";
import { dataPlane } from "./data-plane.ts";
import { deletedVaultRoutes } from "./deleted-vaults.ts";
import { rotateKeyActor } from "./rotation.ts";
import { vault } from "./vault.ts";

export const vaults: Family = {
  types: [vault],
  routes: deletedVaultRoutes,
  hosts: [dataPlane],
  actors: [rotateKeyActor],
};
