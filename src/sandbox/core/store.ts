import type { Resource } from "./family.ts";
import { type Doc, isDoc, sameText } from "./json.ts";
import { isWithin } from "./resource-id.ts";

/** A place where one resource points at another with `{ "id": ... }`. */
export interface Reference {
  /** The stored document that holds the reference. */
  resource: Resource;
  /** The id of the innermost entry that holds it: a subnet, an IP configuration, or the resource itself. */
  holder: string;
  /** The property, such as `networkSecurityGroup`. */
  field: string;
  target: string;
}

export interface StoreData {
  resources: Resource[];
  tables: Record<string, [string, Doc][]>;
}

/** Documents by id, without case. It hands out the stored objects: after changing one, `save` it. */
export class Store {
  /** Grows with every change. */
  revision = 0;
  readonly #resources = new Map<string, Resource>();
  readonly #tables = new Map<string, Map<string, Doc>>();
  readonly #outgoing = new WeakMap<Resource, Reference[]>();
  #incoming?: Map<string, Reference[]>;

  constructor(data?: StoreData) {
    for (const resource of data?.resources ?? []) this.save(resource);
    for (const [name, rows] of Object.entries(data?.tables ?? {})) this.#tables.set(name, new Map(rows));
  }

  find(id: string): Resource | undefined {
    return this.#resources.get(id.toLowerCase());
  }

  /** In order of creation. */
  all(filter: { type?: string; within?: string } = {}): Resource[] {
    const { type, within } = filter;
    return [...this.#resources.values()].filter(
      (resource) => (!type || sameText(resource.type, type)) && (!within || isWithin(resource.id, within)),
    );
  }

  /** Stores without touching the ETag; `cloud.touch` changes that too. */
  save(resource: Resource): void {
    this.#resources.set(resource.id.toLowerCase(), resource);
    this.#outgoing.delete(resource);
    this.#changed();
  }

  delete(id: string): void {
    this.#resources.delete(id.toLowerCase());
    this.#changed();
  }

  referencesTo(id: string): Reference[] {
    if (!this.#incoming) {
      this.#incoming = new Map();
      for (const reference of this.all().flatMap((resource) => this.referencesFrom(resource))) {
        const key = reference.target.toLowerCase();
        this.#incoming.set(key, [...(this.#incoming.get(key) ?? []), reference]);
      }
    }
    return this.#incoming.get(id.toLowerCase()) ?? [];
  }

  referencesFrom(resource: Resource): Reference[] {
    const found = this.#outgoing.get(resource) ?? referencesIn(resource, resource.properties, resource.id, "");
    this.#outgoing.set(resource, found);
    return found;
  }

  /** Saved rows that are not ARM resources, such as deleted vaults or keys. Keys ignore case; `set` after a change. */
  table<Row extends Doc = Doc>(name: string): Table<Row> {
    const rows = (this.#tables.get(name) ?? new Map()) as Map<string, Row>;
    this.#tables.set(name, rows);
    return {
      get: (key) => rows.get(key.toLowerCase()),
      values: () => [...rows.values()],
      set: (key, row) => {
        rows.set(key.toLowerCase(), row);
        this.revision++;
      },
      delete: (key) => {
        if (rows.delete(key.toLowerCase())) this.revision++;
      },
    };
  }

  toJSON(): StoreData {
    const tables = [...this.#tables].map(([name, rows]) => [name, [...rows]]);
    return { resources: this.all(), tables: Object.fromEntries(tables) };
  }

  #changed(): void {
    this.#incoming = undefined;
    this.revision++;
  }
}

export interface Table<Row> {
  get(key: string): Row | undefined;
  values(): Row[];
  set(key: string, row: Row): void;
  delete(key: string): void;
}

function referencesIn(resource: Resource, value: unknown, holder: string, field: string): Reference[] {
  if (Array.isArray(value)) return value.flatMap((entry) => referencesIn(resource, entry, holder, field));
  if (!isDoc(value)) return [];
  const hasId = typeof value.id === "string";
  const isOwnEntry = hasId && "name" in value && isWithin(value.id, resource.id);
  if (hasId && !isOwnEntry) return [{ resource, holder, field, target: value.id }];
  return Object.entries(value).flatMap(([key, entry]) => referencesIn(resource, entry, hasId ? value.id : holder, key));
}
