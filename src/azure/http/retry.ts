import type { AzureRequest } from "../azure.ts";
import type { Clock } from "../clock.ts";
import { AzureError, ResendError } from "../errors.ts";
import { REACHED_BEFORE, UNREACHABLE, UNTRUSTED } from "./transport.ts";

/** How long one kind of fault is waited out. */
interface Patience {
  kind: string;
  forMs: number;
  longestWaitMs: number;
}

const BUSY: Patience = { kind: "busy", forMs: Number.POSITIVE_INFINITY, longestWaitMs: 10_000 };
const PASSING: Patience = { kind: "passing", forMs: 100_000, longestWaitMs: 20_000 };
const IN_USE: Patience = { kind: "in use", forMs: 60_000, longestWaitMs: 10_000 };
/** Azure holds a deleted machine's interface for 180 seconds. */
const RESERVED: Patience = { kind: "reserved", forMs: 240_000, longestWaitMs: 15_000 };
const NEVER_REACHED: Patience = { kind: "never reached", forMs: 5_000, longestWaitMs: 2_000 };
const FIRST_WAIT_MS = 250;

const BUSY_CODES = [
  "AnotherOperationInProgress",
  "RetryableError",
  "RetryableErrorDueToAnotherOperation",
  "ReferencedResourceNotProvisioned",
  "StorageAccountOperationInProgress",
  "ConflictError",
];
const INTERNAL_CODES = ["InternalServerError", "InternalExecutionError", "InternalOperationError"];
const IN_USE_CODE = /InUse|CannotBeDeleted$/;

export interface RetryPlan extends Pick<AzureRequest, "method" | "retryOn" | "restsOnRead" | "signal"> {
  /** Doing it twice does no harm. */
  repeatable: boolean;
  /** A look at an operation. A busy code in the answer is then the operation's result, not the look's. */
  polling?: boolean;
}

function patienceFor(error: AzureError, plan: RetryPlan): Patience | undefined {
  const { status, codes, accepted, retryAfterMs, mayHaveLanded } = error.failure;
  if (status === 412 || error.hasCode(UNTRUSTED)) return undefined;
  const rule = plan.retryOn?.find((candidate) => error.hasCode(...candidate.codes));
  if (rule) return { kind: rule.codes.join(), forMs: rule.forMs, longestWaitMs: 10_000 };
  if (plan.method === "DELETE" && error.hasCode("NicReservedForAnotherVm")) return RESERVED;
  if (plan.method === "DELETE" && codes.some((code) => IN_USE_CODE.test(code))) return IN_USE;

  const busy = error.hasCode(...BUSY_CODES);
  if (accepted) {
    // A superseded write is not sent again, since it would cancel the other writer's in turn.
    // A delete or an action is often a step that no later apply would take: starting a machine, deleting its disk.
    const isStep = ["DELETE", "POST"].includes(plan.method) && error.hasCode(...INTERNAL_CODES);
    return (busy || isStep) && plan.repeatable && !error.hasCode("Canceled") ? PASSING : undefined;
  }
  if (mayHaveLanded) return plan.repeatable ? PASSING : undefined;
  if (busy && plan.polling) return status === 429 ? PASSING : undefined;
  if (busy || status === 429) return BUSY;
  if (error.hasCode(UNREACHABLE)) return error.hasCode(REACHED_BEFORE) ? PASSING : NEVER_REACHED;
  return retryAfterMs !== undefined && status !== 404 ? PASSING : undefined;
}

function waitMs({ failure }: AzureError, patience: Patience, earlierWaits: number): number {
  const backOff = Math.min(FIRST_WAIT_MS * 2 ** earlierWaits, patience.longestWaitMs);
  const asked = failure.retryAfterMs;
  if (asked === undefined) return backOff;
  // Only a 429 may ask for any time it likes; the others must not stretch their bound.
  return Math.max(FIRST_WAIT_MS, failure.status === 429 ? asked : Math.min(asked, 30_000));
}

/** What a fault has cost so far. */
interface Spell {
  waits: number;
  since: number;
}

/** The caller of a write that rests on a read counts the attempts, so take the earlier ones to have gone like this one. */
function spellOf(attempt: number, error: AzureError, patience: Patience, startedAt: number, now: number): Spell {
  let since = startedAt;
  for (let earlier = 0; earlier < attempt; earlier++) since -= waitMs(error, patience, earlier) + (now - startedAt);
  return { waits: attempt, since };
}

/** Runs `attempt` until it succeeds, fails for good, or has failed in one way for too long. */
export async function retrying<T>(clock: Clock, plan: RetryPlan, attempt: () => Promise<T>): Promise<T> {
  const spells = new Map<string, Spell>();
  let accepted = false;
  let mayHaveLanded = false;
  for (;;) {
    const startedAt = clock.now();
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof AzureError)) throw error;
      accepted ||= error.failure.accepted === true;
      mayHaveLanded ||= error.failure.mayHaveLanded === true;
      const reason = new AzureError({ ...error.failure, accepted, mayHaveLanded });
      const patience = patienceFor(error, plan);
      if (!patience) throw reason;

      const spell = plan.restsOnRead
        ? spellOf(plan.restsOnRead.attempt, error, patience, startedAt, clock.now())
        : (spells.get(patience.kind) ?? { waits: 0, since: startedAt });
      const wait = waitMs(error, patience, spell.waits);
      const left = patience.forMs - (clock.now() - spell.since);
      if (wait > left) throw reason;
      spells.set(patience.kind, { ...spell, waits: spell.waits + 1 });
      // Writers that collided once would collide again after equal waits.
      await clock.sleep(wait + Math.random() * Math.min(wait / 4, 500), plan.signal);
      if (plan.restsOnRead) throw new ResendError(reason, accepted || mayHaveLanded);
    }
  }
}
