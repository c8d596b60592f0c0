/** A type in Terraform's own JSON notation. */
export type ValueType =
  | "string"
  | "number"
  | "bool"
  | "dynamic"
  | ["list" | "set" | "map", ValueType]
  | ["object", Record<string, ValueType>]
  | ["tuple", ValueType[]];

export interface AttributeSchema {
  type: ValueType;
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
  deprecated?: boolean;
  writeOnly?: boolean;
}

export interface NestedBlockSchema {
  nesting: "single" | "list" | "set" | "map" | "group";
  block: BlockSchema;
  minItems?: number;
  maxItems?: number;
}

export interface BlockSchema {
  attributes: Record<string, AttributeSchema>;
  blocks: Record<string, NestedBlockSchema>;
  deprecated?: boolean;
}

export interface Schema {
  version: number;
  block: BlockSchema;
}

export interface IdentitySchema {
  version: number;
  attributes: Record<string, { type: ValueType; requiredForImport?: boolean; optionalForImport?: boolean }>;
}

export interface ProviderSchemas {
  provider: Schema;
  resources: Record<string, Schema>;
  dataSources: Record<string, Schema>;
  identities: Record<string, IdentitySchema>;
}

/** The type of the value that a block's configuration and state have. */
export function blockType(block: BlockSchema): ValueType {
  const members: Record<string, ValueType> = {};
  for (const [name, attribute] of Object.entries(block.attributes)) members[name] = attribute.type;
  for (const [name, { nesting, block: inner }] of Object.entries(block.blocks)) {
    members[name] = nesting === "single" || nesting === "group" ? blockType(inner) : [nesting, blockType(inner)];
  }
  return ["object", members];
}
