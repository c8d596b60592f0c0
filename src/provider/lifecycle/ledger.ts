import { allEntries } from "../../ownership/entries.ts";
import type { Siblings } from "../../ownership/refresh.ts";
import { objectOf, textOf } from "../../ownership/values.ts";
import type { ObjectValue, Value } from "../../protocol/value.ts";
import { RESOURCES } from "../../resources/families.ts";
import type { Run } from "../native.ts";
import type { Catalog, ResourceType } from "./catalog.ts";
import { type Form, heirToken } from "./heirs.ts";
import { type Seat, seatOf } from "./membership.ts";
import { readPrivate } from "./private-state.ts";

interface StateFile {
  resources?: { mode?: string; type?: string; instances?: { attributes?: ObjectValue; private?: string }[] }[];
}

interface Recorded {
  state: ObjectValue;
  privateState: Uint8Array;
}

/** What a parent's latest plan in this process means for the entries that a standalone resource could manage. */
export interface Intent {
  /** In its configuration. */
  declares: ReadonlySet<string>;
  /** Were its own, and have left its configuration. */
  releases: ReadonlySet<string>;
  /** Shown in its plan as removed, whoever wrote them. */
  removes: ReadonlySet<string>;
}

function keyOf(type: string, id: string): string {
  return `${type} ${id.toLowerCase()}`;
}

function seatKey({ parentId, address }: Pick<Seat, "parentId" | "address">): string {
  return `${parentId.toLowerCase()}#${address}`;
}

/** What else is in the state: the state as it was pulled, with what this process has planned and applied since. */
export class Ledger {
  private pulling: Promise<void> | undefined;
  private readonly recorded = new Map<string, Recorded>();
  private readonly pulledSeats = new Map<string, Map<string, Value>>();
  /** By parent and address. Undefined is a sibling that this process deleted. */
  private readonly appliedSeats = new Map<string, Map<string, Value | undefined>>();
  private readonly created = new Set<string>();
  private readonly intents = new Map<string, Intent>();
  private readonly leftInPlace = new Set<string>();
  private readonly vacated = new Set<string>();
  private readonly awaited = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly catalog: Catalog,
    /** A forwarded resource still counts as a sibling, but as a parent it says nothing of who owns its entries. */
    private readonly forwarded: ReadonlySet<string>,
  ) {}

  /** Undefined when the state cannot be seen. A pull counts only if it holds the parent, unless that is being imported. */
  async siblingsOf(type: string, id: string, importing = false): Promise<Siblings | undefined> {
    const key = keyOf(type, id);
    await this.pull();
    if (!importing && !this.recorded.has(key) && !this.created.has(key)) return undefined;
    const siblings = new Map(this.pulledSeats.get(key));
    for (const [address, value] of this.appliedSeats.get(key) ?? []) {
      if (value === undefined) siblings.delete(address);
      else siblings.set(address, value);
    }
    return siblings;
  }

  /** `state` is null after a delete. */
  noteApplied(type: ResourceType, id: string, before: ObjectValue | null, state: ObjectValue | null): void {
    if (state && !before) this.created.add(keyOf(type.definition.type, id));
    const seat = seatOf(this.catalog, type, id, state ?? before ?? {});
    if (seat) seatsIn(this.appliedSeats, seat).set(seat.address, state ? seat.value : undefined);
  }

  /** A sibling that the pulled state may lack: it is being imported, or takes its entry over from the parent. */
  noteSeated(seat: Seat): void {
    seatsIn(this.appliedSeats, seat).set(seat.address, seat.value);
  }

  async wasInState(type: string, id: string): Promise<boolean> {
    await this.pull();
    return this.recorded.has(keyOf(type, id));
  }

  /** A standalone resource is planned to be created for this entry. */
  noteAwaited(seat: Seat): void {
    this.awaited.add(seatKey(seat));
  }

  /** The parent lets the entry go, and a sibling is about to take it over, so it need not leave Azure in between. */
  isHandedOn(parentType: string, parentId: string, address: string): boolean {
    const releases = this.intents.get(keyOf(parentType, parentId))?.releases.has(address);
    return Boolean(releases) && this.isAwaited({ parentId, address });
  }

  /** Another standalone resource is about to be created for the entry, as after a rename or with `-replace`. */
  leaveForSuccessor(seat: Seat): boolean {
    const stays = !this.run.destroying && this.isAwaited(seat);
    if (stays) this.noteVacated(seat);
    return stays;
  }

  /** The standalone resource that has the entry is deleted in this run, before or after its successor is created. */
  noteVacated(seat: Seat): void {
    this.vacated.add(seatKey(seat));
  }

  isVacated(seat: Seat): boolean {
    return this.vacated.has(seatKey(seat)) || this.isInSavedPlan("vacated", seat);
  }

  wasCreated(type: string, id: string): boolean {
    return this.created.has(keyOf(type, id));
  }

  noteIntent(type: string, id: string, intent: Intent): void {
    this.intents.set(keyOf(type, id), intent);
  }

  /** The entry has moved into its parent, so deleting the standalone resource must leave it. */
  staysInline(seat: Seat): boolean {
    const isDeclared = this.intentFor(seat)?.declares.has(seat.address) ?? this.isInSavedPlan("inline", seat);
    const stays = !this.run.destroying && isDeclared;
    if (stays) this.leftInPlace.add(seatKey(seat));
    return stays;
  }

  /** The parent was planned first, and took this sibling's entry for one to remove. */
  isPlannedAway(seat: Seat): boolean {
    return Boolean(this.intentFor(seat)?.removes.has(seat.address));
  }

  /** The entry exists because this state declared it in the parent, which now lets it go. */
  async mayTakeOver(seat: Seat): Promise<boolean> {
    if (this.leftInPlace.has(seatKey(seat))) return true;
    // Another standalone resource has it, and would delete it from under the new one, as with create_before_destroy.
    await this.pull();
    if (this.pulledSeats.get(keyOf(seat.parentType, seat.parentId))?.has(seat.address)) return false;
    const intent = this.intentFor(seat);
    if (intent) return intent.releases.has(seat.address);
    const parent = await this.parentOf(seat);
    return parent !== undefined && readPrivate(parent.privateState).marks.declared.has(seat.address);
  }

  /** The parent's state lists the entry, and this process has not seen whether its configuration does. */
  async mayBeInline(seat: Seat): Promise<boolean> {
    if (this.leftInPlace.has(seatKey(seat)) || (this.isVacated(seat) && this.isAwaited(seat))) return false;
    const parent = this.run.destroying || this.intentFor(seat) ? undefined : await this.parentOf(seat);
    const entries = parent ? [...allEntries(this.catalog.resource(seat.parentType).fields, parent.state)] : [];
    return entries.some(({ place }) => place.address === seat.address);
  }

  private isAwaited(seat: Pick<Seat, "parentId" | "address">): boolean {
    return this.awaited.has(seatKey(seat)) || this.isInSavedPlan("standalone", seat);
  }

  private isInSavedPlan(form: Form, { parentId, address }: Pick<Seat, "parentId" | "address">): boolean {
    return Boolean(this.run.plannedHeirs?.has(heirToken(form, parentId, address)));
  }

  private intentFor({ parentType, parentId }: Seat): Intent | undefined {
    return this.intents.get(keyOf(parentType, parentId));
  }

  private async parentOf({ parentType, parentId }: Seat): Promise<Recorded | undefined> {
    if (this.forwarded.has(parentType)) return undefined;
    await this.pull();
    return this.recorded.get(keyOf(parentType, parentId));
  }

  private pull(): Promise<void> {
    this.pulling ??= this.run.pullState().then((file) => this.index((file ?? {}) as StateFile));
    return this.pulling;
  }

  private index({ resources = [] }: StateFile): void {
    for (const { mode, type = "", instances = [] } of resources) {
      if (mode !== "managed" || !RESOURCES.has(type)) continue;
      for (const instance of instances) {
        const state = objectOf(instance.attributes);
        const id = textOf(state.id);
        this.recorded.set(keyOf(type, id), { state, privateState: Buffer.from(instance.private ?? "", "base64") });
        const seat = RESOURCES.get(type)?.memberOf && seatOf(this.catalog, this.catalog.resource(type), id, state);
        if (seat) seatsIn(this.pulledSeats, seat).set(seat.address, seat.value);
      }
    }
  }
}

function seatsIn<T>(parents: Map<string, Map<string, T>>, { parentType, parentId }: Seat): Map<string, T> {
  const key = keyOf(parentType, parentId);
  const seats = parents.get(key) ?? new Map<string, T>();
  parents.set(key, seats);
  return seats;
}
