import { isDeepStrictEqual } from "node:util";
import type { Cloud } from "../../src/sandbox/core/cloud.ts";
import { targetOf } from "../../src/sandbox/core/target.ts";
import type { Outsider } from "../../src/sandbox/faults/kinds.ts";
import type { Interceptor } from "../../src/sandbox/server/front-door.ts";
import { oneOf } from "./dice.ts";
import type { Resource } from "./model.ts";
import { find, nameOf } from "./things.ts";
import type { Witness } from "./witness.ts";

/** Adds foreign entries to the resources of the configuration. */
export class Intruder {
  count = 0;
  resources: Resource[] = [];

  constructor(private readonly witness: Witness) {}

  /** It prefers the document that the provider is busy with. */
  readonly write: Outsider = ({ cloud, id, random }) => {
    this.witness.look();
    const open = this.resources.filter(({ thing, intrusions }) => intrusions?.length && this.witness.has(thing));
    const near = open.filter(({ thing }) => thing.id.toLowerCase() === id.toLowerCase());
    const resource = oneOf(near.length > 0 ? near : open, random);
    if (!resource) return undefined;
    const { write, ...entry } = oneOf(resource.intrusions ?? [], random)(this.count + 1);
    if (this.witness.has(entry.thing)) return undefined;
    write(cloud);
    if (find(cloud, entry.thing) === undefined) return undefined;
    this.count++;
    this.witness.noteForeign({ ...entry, address: resource.address });
    return nameOf(entry.thing);
  };
}

/** Creates a resource of the configuration just before the provider does. */
export class Rival {
  created = false;
  /** It came after the provider's last look, on a type that cannot refuse a create. */
  raced = false;
  private settings: unknown;
  private readonly documentId: string;

  /** It strikes before the request about this resource that `patience` others have preceded. */
  constructor(
    private readonly cloud: Cloud,
    readonly resource: Resource,
    private patience: number,
  ) {
    this.documentId = targetOf(cloud, resource.thing.id)?.id ?? resource.thing.id;
  }

  readonly intercept: Interceptor = async ({ method, path }, next) => {
    const { cloud, resource } = this;
    const isAboutIt = [this.documentId, resource.thing.id].some((id) => id.toLowerCase() === path.toLowerCase());
    if (!isAboutIt) return;
    if (this.created && method === "GET") {
      const outcome = await next();
      if (outcome !== "drop" && outcome.status === 200 && this.isIntact()) this.raced = false;
    }
    if (this.created || this.patience-- > 0 || find(cloud, resource.thing)) return;
    this.created = cloud.send("PUT", resource.thing.id, resource.rival).status < 300;
    if (!this.created) return;
    cloud.operations.finishAll(this.documentId);
    this.raced = !targetOf(cloud, resource.thing.id)?.type.etag;
    this.settings = this.heldSettings();
  };

  isIntact(): boolean {
    return isDeepStrictEqual(this.heldSettings(), this.settings);
  }

  /** Frees the name, as it would once asked. */
  leave(): void {
    this.cloud.operations.finishAll();
    this.cloud.request("DELETE", this.resource.thing.id);
  }

  private heldSettings(): unknown {
    const { tags, properties } = find(this.cloud, this.resource.thing) ?? {};
    return Object.keys(this.resource.rival?.properties ?? {})
      .map((name) => JSON.stringify(properties?.[name])?.replace(/"(etag|provisioningState)":"(\\.|[^"])*"/g, ""))
      .concat(tags?.owner);
  }
}
