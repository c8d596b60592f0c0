import { FAULTS, type FaultKind } from "../../src/sandbox/faults/kinds.ts";
import { startSandbox } from "../../src/sandbox/sandbox.ts";
import { createProject, type Project } from "../support/project.ts";
import { Dice, oneOf, randomStream } from "./dice.ts";
import { FAMILIES } from "./families.ts";
import { toHcl } from "./hcl.ts";
import * as check from "./invariants.ts";
import { type Family, GROUP, LOCATION, type Resource } from "./model.ts";
import { Intruder, Rival } from "./outsiders.ts";
import { Tally } from "./tally.ts";
import { runTerraform } from "./terraform.ts";
import { nameOf } from "./things.ts";
import { declaredBy, Witness } from "./witness.ts";

/** The last round of a story deletes everything. */
export const STORY_ROUNDS = 10;

/** Faults that fit any request would crowd out the others. */
const WEIGHTS = {
  "outside-writer": 3,
  "stale-read": 4,
  "missing-after-create": 6,
  "dropped-after-write": 2,
  "failed-operation": 4,
  "superseded-operation": 3,
  "another-operation": 2,
  "empty-page": 12,
};
const KINDS = Object.keys(FAULTS).flatMap((kind) => Array<FaultKind>(WEIGHTS[kind] ?? 1).fill(kind as FaultKind));
const RATES = [
  { rate: 0.1, writeRate: 0.4 },
  { rate: 0.2, writeRate: 0.7 },
  { rate: 0.35, writeRate: 0.7 },
];
const RIVAL_CHANCE = 0.35;

/** In place of what the seed would choose. */
interface Weather {
  rate?: number;
  writeRate?: number;
  rivalChance?: number;
}

const typeOf = (address: string) => address.split(".")[0];

/** JSON is YAML too. */
function policyFor({ guarded = {} }: Family): string {
  const entries = ["their-*", "ffffffff-*", "198.18.*"];
  return JSON.stringify({
    fields: Object.entries(guarded).map(([type, field]) => ({ type, field, entries, undeclared: "keep" })),
  });
}

/** One root module and its Azure, edited round after round. The seed fixes the edits, the faults and the outsiders. */
export class Story {
  readonly tally = new Tally();
  /** Each configuration, and each run with its output, requests and faults. */
  readonly log: string[] = [];
  readonly witness: Witness;
  private readonly intruder: Intruder;
  private readonly surroundings: string[];
  private readonly keepsGuarded: boolean;
  private earlier: Resource[] = [];
  private current: Resource[] = [];

  static async start(family: string, seed: number): Promise<Story> {
    const { surroundings, prepare, features } = FAMILIES[family];
    const sandbox = await startSandbox({ retryAfterSeconds: 0, pageSize: 3 });
    for (const [id, body] of Object.entries({ [GROUP]: {}, ...surroundings })) {
      await sandbox.request("PUT", id, { location: LOCATION, ...body });
    }
    await prepare?.(sandbox);
    const provider = `features {\n${features?.(new Dice(seed, 0)) ?? ""}\n}\nresource_provider_registrations = "none"`;
    return new Story(FAMILIES[family], seed, await createProject({ sandbox, provider }));
  }

  private constructor(
    private readonly family: Family,
    private readonly seed: number,
    readonly project: Project,
  ) {
    const { sandbox } = project;
    this.surroundings = sandbox.ids();
    this.witness = new Witness(sandbox.cloud);
    this.intruder = new Intruder(this.witness);
    sandbox.intercept(this.witness.intercept);
    this.keepsGuarded = family.guarded !== undefined && randomStream(seed, "policy")() < 0.7;
    if (this.keepsGuarded) project.write(policyFor(family), ".holdfast.yaml");
  }

  /** Edits the configuration, applies it under faults and then without, and checks the invariants. */
  async round(round: number, weather: Weather = {}): Promise<check.Violation[]> {
    const { sandbox } = this.project;
    const random = randomStream(this.seed, "round", round);
    this.edit(round);
    for (let writes = oneOf([0, 1, 2], random); writes > 0; writes--) {
      this.intruder.write({ cloud: sandbox.cloud, id: "", random });
      sandbox.finishOperations();
    }
    const faults = { seed: this.seed * STORY_ROUNDS + round, ...oneOf(RATES, random), ...weather };
    sandbox.setFaults({ ...faults, kinds: KINDS, outsider: this.intruder.write });
    const first = await this.apply(
      random() < (weather.rivalChance ?? RIVAL_CHANCE) ? this.chooseRival(random) : undefined,
    );
    sandbox.setFaults();
    this.tally.count("rounds");
    if (first.run.outcome.exitCode !== 0) this.tally.count("first applies that failed");
    // The second apply would hide a first one that claimed success and had not written everything.
    else if (first.violations.length === 0)
      first.violations = check.checkAzure(sandbox.cloud, first.run, this.surroundings);
    if (first.violations.length > 0) return first.violations;

    const { run, violations } = await this.apply();
    violations.push(...check.checkAzure(sandbox.cloud, run, this.surroundings));
    // An apply with no changes is itself the empty plan.
    if (Object.keys(run.outcome.changes).length > 0) this.tally.count("second applies with changes");
    const needsPlan = run.outcome.exitCode === 0 && Object.keys(run.outcome.changes).length > 0;
    return [...violations, ...check.checkPlanIsEmpty(needsPlan ? await this.terraform("plan") : run.outcome)];
  }

  private edit(round: number): void {
    const isLast = round === STORY_ROUNDS - 1;
    this.earlier = this.current;
    this.current = isLast ? [] : this.family.resources(new Dice(this.seed, round)).filter((one) => !!one);
    this.intruder.resources = this.current;
    this.witness.declare(this.current);
    this.project.write(toHcl(this.current));
    this.log.push(`===== round ${round + 1}`, toHcl(this.current));
  }

  private chooseRival(random: () => number): Rival | undefined {
    const resource = oneOf(
      this.current.filter(({ rival, thing }) => rival && !this.witness.has(thing)),
      random,
    );
    return resource && new Rival(this.project.sandbox.cloud, resource, oneOf([0, 1, 2, 3], random));
  }

  private async apply(rival?: Rival): Promise<{ run: check.Run; violations: check.Violation[] }> {
    const { witness, tally, keepsGuarded } = this;
    const { sandbox } = this.project;
    const idsBefore = this.idsInState();
    const intrusions = this.intruder.count;
    witness.startRun();
    const dismiss = rival && sandbox.intercept(rival.intercept);
    const outcome = await this.terraform("apply");
    dismiss?.();
    sandbox.finishOperations();
    witness.look();

    const [wanted, earlier] = [declaredBy(this.current), declaredBy(this.earlier)];
    const run = { outcome, witness, wanted, earlier, idsBefore, ids: this.idsInState(), keepsGuarded };
    const contest = rival?.created ? this.settleWith(rival, run) : [];
    const violations = [
      ...check.checkErrors(outcome),
      ...check.checkState(run),
      ...check.checkPlanned(run),
      ...check.checkForeign(run),
      ...contest,
    ];
    tally.count("foreign entries written during an apply", this.intruder.count - intrusions);
    for (const { address } of check.lostEntries(run).filter(check.isRace)) {
      tally.count(`foreign entry lost in ${typeOf(address)}`, 1, "races");
    }
    for (const [address, action] of Object.entries(outcome.changes))
      tally.count(`${typeOf(address)} ${action}`, 1, "changes");
    return { run, violations };
  }

  private settleWith(rival: Rival, { ids, outcome }: check.Run): check.Violation[] {
    const { address, thing } = rival.resource;
    this.tally.count("names that a rival took first");
    // In a guarded list it is a foreign entry like any other, which the parent's plan may show as going.
    if (outcome.warnings.includes(`"${rival.resource.args.name}", which another writer added`)) {
      if (this.witness.vanished.delete(nameOf(thing))) return [];
    }
    this.witness.appeared.delete(nameOf(thing));
    const isInState = ids[address]?.toLowerCase() === thing.id.toLowerCase();
    const isUntouched = !isInState && rival.isIntact();
    if (!isInState) rival.leave();
    if (isUntouched) return [];
    if (!rival.raced) return [{ invariant: "not-taken-over", detail: `${address} took over ${nameOf(thing)}` }];
    this.tally.count(`rival's ${typeOf(address)} written over`, 1, "races");
    return [];
  }

  private async terraform(command: "apply" | "plan") {
    const { requests, injected } = this.project.sandbox;
    const outcome = await runTerraform(this.project, command);
    this.tally.count("runs of Terraform");
    this.tally.count("requests", requests.length);
    for (const { kind } of injected) this.tally.count(kind, 1, "faults");
    this.log.push(
      `----- ${command}: exit code ${outcome.exitCode}`,
      outcome.output,
      ...requests.splice(0).map(({ status, method, host, path }) => `${status} ${method} ${host}${path}`),
      ...injected.splice(0).map(({ kind, method, path, detail = "" }) => `fault ${kind}: ${method} ${path} ${detail}`),
    );
    return outcome;
  }

  private idsInState(): Record<string, string> {
    const instances = Object.entries(this.project.instances());
    return Object.fromEntries(instances.map(([address, { attributes }]) => [address, attributes.id]));
  }
}
