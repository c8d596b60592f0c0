import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Claim, type Claimant, entryClaims } from "../../ownership/claims.ts";
import { standaloneValues } from "../../ownership/entries.ts";
import { noMarks } from "../../ownership/marks.ts";
import { type Plan, plan } from "../../ownership/plan.ts";
import { textOf } from "../../ownership/values.ts";
import { withDefaultTags } from "../../policy/tags.ts";
import type { Diagnostic } from "../../protocol/diagnostic.ts";
import { isWhollyKnown, type ObjectValue } from "../../protocol/value.ts";
import { distinctMapKeys, newProblems } from "../../resources/definition/plan-rules.ts";
import { diagnosticsOf } from "../../resources/definition/validate.ts";
import type { PlanRequest, PlanResult } from "../native.ts";
import { conflictDiagnostic, overbookedDiagnostic, twinDiagnostics } from "../report/conflicts.ts";
import type { ResourceType } from "./catalog.ts";
import { heirToken } from "./heirs.ts";
import { checkLocation } from "./locations.ts";
import { seatOf } from "./membership.ts";
import { refuseOtherPolicy } from "./policy-stamp.ts";
import { readPrivate, writePrivate } from "./private-state.ts";
import type { Walk } from "./walk.ts";

export async function planResource(walk: Walk, request: PlanRequest): Promise<PlanResult> {
  const type = walk.process.catalog.resource(request.type);
  const { definition, fields } = type;
  const { prior, config: given, privateState } = request;
  const stored = readPrivate(privateState);
  const marks = prior ? stored.marks : noMarks();
  const subject = { type: request.type, values: prior ?? given ?? {} };
  const { policy: file, reporter } = walk.process;
  const policy = file.forResource(request.type, subject.values);
  const review = { type: request.type, shapes: fields, prior, config: given, marks, policy };
  if (!given) {
    const diagnostics = reporter.planned({ ...review, findings: [], replaced: false });
    const seat = prior && definition.memberOf?.protects && seatOf(walk.process.catalog, type, textOf(prior.id), prior);
    if (!seat) return { planned: null, requiresReplace: [], privateState, diagnostics };
    walk.process.ledger.noteVacated(seat);
    const heirs = [heirToken("vacated", seat.parentId, seat.address)];
    return { planned: null, requiresReplace: [], privateState: writePrivate({ ...stored, heirs }), diagnostics };
  }

  refuseOtherPolicy(walk.process, request);
  const defaulted = withDefaultTags(file, { ...review, config: given });
  const { config } = defaulted;
  const verbatim = walk.rawBlocks.verbatimIn(request.type, config);
  const result = plan({
    shapes: fields,
    config,
    prior,
    marks,
    policy,
    replaceIsRepair: definition.replaceIsRepair,
    verbatim,
  });
  // As with the official provider, new timeouts alone are no change.
  const unchanged =
    prior !== null && Object.keys(fields).every((name) => isDeepStrictEqual(prior[name], result.planned[name]));
  const planned: ObjectValue = unchanged ? prior : { ...result.planned, timeouts: config.timeouts ?? null };
  const replaced = result.replace.length > 0;

  // The second plan of a replacement gets the first one's private state, and must not conflict with it.
  const claimToken = (prior ? undefined : stored.claimToken) ?? randomUUID();
  const claimed =
    !unchanged && (definition.claims || definition.memberOf) ? withForeseenIds(walk, request, planned) : planned;
  const id = prior && !replaced ? textOf(prior.id) : await foreseeId(walk, type, claimed);
  const heirs = id === undefined ? [] : noteIntent(walk, type, id, replaced ? null : prior, result);
  const foreseenId = !prior && definition.foreseesId ? id : undefined;
  if (foreseenId) walk.foreseenIds.add(foreseenId);
  // Configuration that is generated for a parent lists the entries of siblings that are imported with it.
  const isAsImported = unchanged && walk.importedIds.has(textOf(prior?.id));
  const inline = result.inline.filter(({ shape }) => !(isAsImported && shape.key));
  const diagnostics: Diagnostic[] = [
    ...reporter.planned({ ...review, findings: result.findings, replaced }),
    ...(replaced
      ? []
      : [...reporter.tagsLeftOut(subject, defaulted), ...enterClaims(walk, type, claimToken, id, claimed, inline)]),
  ];
  for (const loss of !prior && id !== undefined ? reporter.creating(id, review, file) : []) {
    // Terraform shows no warning from the second plan of a replacement.
    if (stored.claimToken) walk.process.run.warnAside?.(loss);
    else diagnostics.push(loss);
  }
  if (prior && !replaced) diagnostics.push(...keepSeat(walk, type, prior));
  if (id !== undefined && !replaced && !definition.memberOf) {
    const action = unchanged ? "none" : prior ? "update" : "create";
    diagnostics.push(...claimWhole(walk, id, { token: claimToken, type: request.type, action }));
  }
  const blind = prior ? undefined : definition.claimsBlindly?.(claimed);
  if (blind && walk.claims.overbooks({ token: claimToken, type: request.type }, blind))
    diagnostics.push(overbookedDiagnostic(request.type, blind));
  // A destroy and a drift report start with a plan that is never applied, so what Azure would refuse must not stop them.
  const { destroying, observer } = walk.process.run;
  if (!unchanged && !destroying && !observer) {
    const view = { planned, prior, config, marks, feature: walk.feature.bind(walk) };
    const rules = [distinctMapKeys(fields), ...(definition.planRules ?? [])];
    if (!replaced) diagnostics.push(...diagnosticsOf(newProblems(rules, view)));
    if (!prior) diagnostics.push(...(await checkLocation(walk, planned.location)));
    else if (!replaced) diagnostics.push(...(await vetUpdate(walk, type, prior, planned)));
  }
  return {
    planned,
    foreseenId,
    requiresReplace: result.replace,
    privateState: writePrivate({ marks, claimToken, heirs, official: stored.official }),
    diagnostics,
  };
}

async function vetUpdate(
  walk: Walk,
  { definition, fields }: ResourceType,
  prior: ObjectValue,
  planned: ObjectValue,
): Promise<Diagnostic[]> {
  if (!definition.vetUpdate || !isWhollyKnown(walk.settings)) return [];
  const values: ObjectValue = { ...planned, timeouts: prior.timeouts ?? null };
  const input = { minutes: definition.timeouts.read, fields, id: textOf(prior.id), values, prior, refreshing: true };
  return diagnosticsOf(await walk.calling({ ...input, operation: "read" }, definition.vetUpdate));
}

/** The id that a create will have. It is never planned: a replacement would then not reach what depends on it. */
async function foreseeId(walk: Walk, { ids }: ResourceType, planned: ObjectValue): Promise<string | undefined> {
  if (!isWhollyKnown(walk.settings)) return undefined;
  const azure = await walk.azure();
  // Wrong credentials are better found now than in the middle of an apply.
  await azure.principal(walk.signal);
  return ids.format(planned, azure);
}

/** Only ids of our own are trusted to be whole: from anywhere else, it could be just the start of one. */
function withForeseenIds(walk: Walk, request: PlanRequest, planned: ObjectValue): ObjectValue {
  const ids = Object.entries(request.foreseen?.() ?? {}).filter(([, id]) => walk.foreseenIds.has(id));
  return { ...planned, ...Object.fromEntries(ids) };
}

/** Returns what the apply of a saved plan must know of it. */
function noteIntent(
  walk: Walk,
  type: ResourceType,
  id: string,
  prior: ObjectValue | null,
  { planned, inline, findings }: Plan,
): string[] {
  const { catalog, ledger } = walk.process;
  const seat = prior ? undefined : seatOf(catalog, type, id, planned);
  if (seat) ledger.noteAwaited(seat);
  const staying = new Set(standaloneValues(type.fields, planned));
  const cleared = standaloneValues(type.fields, prior ?? {}).filter((address) => !staying.has(address));
  const released = findings.filter(
    (finding) =>
      finding.kind === "undeclared" &&
      (finding.reason === "declared" || (finding.reason === "unrecorded" && finding.action === "remove")),
  );
  const removed = findings.filter((finding) => finding.kind === "undeclared" && finding.action === "remove");
  ledger.noteIntent(type.definition.type, id, {
    declares: new Set(inline.map(({ place }) => place.address)),
    releases: new Set([...released.map(({ place }) => place.address), ...cleared]),
    removes: new Set(removed.map(({ place }) => place.address)),
  });
  return [
    ...(prior ? inline.map(({ place }) => heirToken("inline", id, place.address)) : []),
    ...(seat ? [heirToken("standalone", seat.parentId, seat.address)] : []),
  ];
}

/** A sibling that is being imported was in no state when its parent was read, and must not be removed by it. */
function keepSeat(walk: Walk, type: ResourceType, prior: ObjectValue): Diagnostic[] {
  const { catalog, ledger } = walk.process;
  const seat = seatOf(catalog, type, textOf(prior.id), prior);
  if (!seat) return [];
  ledger.noteSeated(seat);
  if (!ledger.isPlannedAway(seat)) return [];
  const detail = `The plan shows ${seat.address} leaving ${seat.parentType}. It leaves that resource's state only, because this one manages it.`;
  return [{ severity: "warning", summary: `${seat.address} stays in Azure`, detail }];
}

function claimWhole(walk: Walk, id: string, claimant: Claimant): Diagnostic[] {
  const conflict = walk.claims.enter(claimant, [{ document: id, thing: claimant.type, title: claimant.type }]);
  return conflict ? twinDiagnostics(conflict, walk.process.run.destroying) : [];
}

function enterClaims(
  walk: Walk,
  type: ResourceType,
  token: string,
  id: string | undefined,
  planned: ObjectValue,
  inline: Plan["inline"],
): Diagnostic[] {
  const { definition } = type;
  const seat = id === undefined ? undefined : seatOf(walk.process.catalog, type, id, planned);
  const own: Claim[] = [
    ...(seat ? entryClaims(seat.parentId, seat.shape, seat.address, seat.field, seat.value) : []),
    ...(definition.claims?.(planned, id) ?? []),
  ];
  const conflicts = [
    walk.claims.enter({ token, type: definition.type }, own),
    ...inline
      .filter(({ claimed }) => claimed && id !== undefined)
      .map(({ shape, place, value }) =>
        walk.claims.enter(
          { token, type: definition.type, inlineBlock: place.field },
          entryClaims(id ?? "", shape, place.address, place.field, value),
        ),
      ),
  ];
  return conflicts.flatMap((conflict) => (conflict ? [conflictDiagnostic(conflict, walk.process.run.destroying)] : []));
}
