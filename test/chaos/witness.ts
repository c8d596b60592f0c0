import type { Cloud } from "../../src/sandbox/core/cloud.ts";
import { targetOf } from "../../src/sandbox/core/target.ts";
import type { Interceptor } from "../../src/sandbox/server/front-door.ts";
import type { Entry, Resource } from "./model.ts";
import { find, isInside, nameOf, type Thing } from "./things.ts";

export interface Declared {
  thing: Thing;
  /** The resource that has it in the configuration, or had it last. */
  address: string;
  inline: boolean;
}

export interface Foreign extends Omit<Entry, "write"> {
  /** The resource whose document it was put into. */
  address: string;
  /** An answer has shown it to the provider. */
  seen: boolean;
  /** Its document has no ETag, so a write that rests on an earlier read cannot be refused. */
  unconditional: boolean;
}

export function declaredBy(resources: Resource[]): Map<string, Declared> {
  const all = resources.flatMap(({ address, thing, entries = [] }) => [
    { thing, address, inline: false },
    ...entries.map((entry) => ({ thing: entry, address, inline: true })),
  ]);
  return new Map(all.map((one) => [nameOf(one.thing), one]));
}

/** Looks at Azure after every request, so that it also sees what is deleted and then put back. */
export class Witness {
  /** All that any round has declared. */
  readonly history = new Map<string, Declared>();
  readonly foreign = new Map<string, Foreign>();
  /** Names, since `startRun`. What went together with its container is left out. */
  readonly appeared = new Set<string>();
  readonly vanished = new Set<string>();
  readonly lost: Foreign[] = [];
  private present = new Map<string, Thing>();
  private revision = -1;

  constructor(private readonly cloud: Cloud) {}

  has(thing: Thing): boolean {
    return this.present.has(nameOf(thing));
  }

  declare(resources: Resource[]): void {
    for (const [name, declared] of declaredBy(resources)) this.history.set(name, declared);
    this.look(true);
  }

  noteForeign(entry: Omit<Foreign, "seen" | "unconditional">): void {
    const unconditional = !targetOf(this.cloud, entry.thing.id)?.type.etag;
    this.foreign.set(nameOf(entry.thing), { ...entry, seen: false, unconditional });
    this.look(true);
  }

  startRun(): void {
    this.look();
    this.appeared.clear();
    this.vanished.clear();
    this.lost.length = 0;
  }

  readonly intercept: Interceptor = async ({ method }, next) => {
    const outcome = await next();
    const unseen = [...this.foreign.values()].filter(({ seen }) => !seen);
    if (method === "GET" && outcome !== "drop" && unseen.length > 0) {
      const answer = JSON.stringify(outcome.body ?? "");
      for (const entry of unseen) entry.seen = answer.includes(entry.marker);
    }
    this.look();
  };

  look(hasNewThings = false): void {
    if (!hasNewThings && this.revision === this.cloud.store.revision) return;
    this.revision = this.cloud.store.revision;
    const cloud = withReadsKept(this.cloud);
    const known = [...this.history, ...this.foreign].filter(([, { thing }]) => find(cloud, thing) !== undefined);
    const present = new Map(known.map(([name, { thing }]) => [name, thing]));
    for (const name of present.keys()) if (!this.present.has(name)) this.appeared.add(name);
    const gone = [...this.present].filter(([name]) => !present.has(name));
    for (const [name, thing] of gone) {
      const foreign = this.foreign.get(name);
      this.foreign.delete(name);
      if (gone.some(([, outer]) => isInside(thing, outer))) continue;
      if (foreign) this.lost.push(foreign);
      else this.vanished.add(name);
    }
    this.present = present;
  }
}

/** A read copies its document, and many things share one. */
function withReadsKept(cloud: Cloud): Cloud {
  const reads = new Map();
  const get = (id: string) => (reads.has(id) ? reads : reads.set(id, cloud.get(id))).get(id);
  return { store: cloud.store, get } as Cloud;
}
