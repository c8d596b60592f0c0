import { create, fromBinary } from "@bufbuild/protobuf";
import * as pb from "./generated/plugin_pb.ts";
import { encode, utf8 } from "./messages.ts";
import type { BlockSchema, IdentitySchema, NestedBlockSchema, ProviderSchemas, Schema, ValueType } from "./schema.ts";

/** The responses to GetSchema and GetResourceIdentitySchemas. */
export interface SchemaBytes {
  schema: Uint8Array;
  identities: Uint8Array;
}

/** In the order of the protocol's enum, which starts at 1. */
const NESTINGS: readonly NestedBlockSchema["nesting"][] = ["single", "list", "set", "map", "group"];

export function encodeSchemas(schemas: ProviderSchemas): SchemaBytes {
  return {
    schema: encode(pb.GetSchemaResponseSchema, {
      provider: encodeSchema(schemas.provider),
      resources: mapValues(schemas.resources, encodeSchema),
      dataSources: mapValues(schemas.dataSources, encodeSchema),
      capabilities: { planDestroy: true, schemaOptional: true },
    }),
    identities: encode(pb.GetIdentitySchemasResponseSchema, {
      identities: mapValues(schemas.identities, encodeIdentitySchema),
    }),
  };
}

export function encodeSchema({ version, block }: Schema): Uint8Array {
  return encode(pb.VersionedBlockSchema, { version: BigInt(version), block: blockToWire(block) });
}

export function decodeSchema(bytes: Uint8Array): Schema {
  const { version, block } = fromBinary(pb.VersionedBlockSchema, bytes);
  return { version: Number(version), block: blockFromWire(block) };
}

export function decodeIdentitySchema(bytes: Uint8Array): IdentitySchema {
  const { version, attributes } = fromBinary(pb.IdentityShapeSchema, bytes);
  return {
    version: Number(version),
    attributes: byName(attributes, ({ type, requiredForImport, optionalForImport }) => ({
      type: JSON.parse(utf8(type)),
      ...onlySet({ requiredForImport, optionalForImport }),
    })),
  };
}

export function identityType({ attributes }: IdentitySchema): ValueType {
  return ["object", mapValues(attributes, ({ type }) => type)];
}

function encodeIdentitySchema({ version, attributes }: IdentitySchema): Uint8Array {
  return encode(pb.IdentityShapeSchema, { version: BigInt(version), attributes: attributesToWire(attributes) });
}

function attributesToWire<T extends { type: ValueType }>(
  attributes: Record<string, T>,
): (Omit<T, "type"> & { name: string; type: Uint8Array })[] {
  return Object.entries(attributes).map(([name, { type, ...flags }]) => ({
    ...flags,
    name,
    type: Buffer.from(JSON.stringify(type)),
  }));
}

function blockToWire({ attributes, blocks, deprecated }: BlockSchema): pb.Block {
  return create(pb.BlockSchema, {
    deprecated,
    attributes: attributesToWire(attributes),
    blocks: Object.entries(blocks).map(([name, { block, nesting, minItems = 0, maxItems = 0 }]) => ({
      name,
      block: blockToWire(block),
      nesting: NESTINGS.indexOf(nesting) + 1,
      minItems: BigInt(minItems),
      maxItems: BigInt(maxItems),
    })),
  });
}

function blockFromWire(wire: pb.Block | undefined): BlockSchema {
  return {
    attributes: byName(
      wire?.attributes,
      ({ type, required, optional, computed, sensitive, deprecated, writeOnly }) => ({
        type: JSON.parse(utf8(type)),
        ...onlySet({ required, optional, computed, sensitive, deprecated, writeOnly }),
      }),
    ),
    blocks: byName(wire?.blocks, ({ block, nesting, minItems, maxItems }) => ({
      nesting: NESTINGS[nesting - 1] ?? "single",
      block: blockFromWire(block),
      ...onlySet({ minItems: Number(minItems), maxItems: Number(maxItems) }),
    })),
    ...onlySet({ deprecated: wire?.deprecated }),
  };
}

function byName<From extends { name: string }, To>(
  items: From[] | undefined,
  map: (item: From) => To,
): Record<string, To> {
  return Object.fromEntries((items ?? []).map((item) => [item.name, map(item)]));
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
}

function onlySet<Flags extends object>(flags: Flags): Partial<Flags> {
  return Object.fromEntries(Object.entries(flags).filter(([, value]) => value)) as Partial<Flags>;
}
