import { compute } from "./compute/index.ts";
import { core } from "./core/index.ts";
import type { DataSourceDefinition, Family, ResourceDefinition } from "./definition/definition.ts";
import { gateway } from "./gateway/index.ts";
import { identity } from "./identity/index.ts";
import { network } from "./network/index.ts";
import { storage } from "./storage/index.ts";
import { vault } from "./vault/index.ts";

const FAMILIES: readonly Family[] = [core, network, gateway, compute, identity, vault, storage];

function byType<T extends { type: string }>(definitions: readonly T[]): ReadonlyMap<string, T> {
  return new Map(definitions.map((definition) => [definition.type, definition]));
}

export const RESOURCES: ReadonlyMap<string, ResourceDefinition> = byType(
  FAMILIES.flatMap(({ resources = [] }) => resources),
);

export const DATA_SOURCES: ReadonlyMap<string, DataSourceDefinition> = byType(
  FAMILIES.flatMap(({ dataSources = [] }) => dataSources),
);

export const FORWARDED_WRITERS: NonNullable<Family["forwardedWriters"]> = Object.assign(
  {},
  ...FAMILIES.map(({ forwardedWriters }) => forwardedWriters),
);
