import { allEntries } from "../../ownership/entries.ts";
import type { Marks } from "../../ownership/marks.ts";
import type { Finding } from "../../ownership/planning.ts";
import type { Shapes } from "../../ownership/shape.ts";
import { textOf } from "../../ownership/values.ts";
import type { Diagnostic } from "../../protocol/diagnostic.ts";
import { policyLines, type Subject } from "./policy-lines.ts";

const MOST_IN_SUMMARY = 3;

type Undeclared = Finding & { kind: "undeclared" };

function nameOf({ type, values }: Subject): string {
  return `${type} ${JSON.stringify(textOf(values.name) || textOf(values.id).split("/").at(-1))}`;
}

function titled(field: string, labels: readonly string[], most = labels.length): string {
  const names = labels.filter(Boolean).map((label) => JSON.stringify(label));
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return `${field} ${names.slice(0, most).join(", ")}${more}`.trim();
}

/** The diagnostics for what a plan decided. `said` holds the warnings that this walk has given once for all. */
export function findingDiagnostics(subject: Subject, findings: readonly Finding[], said: Set<string>): Diagnostic[] {
  const groups = new Map<string, Undeclared[]>();
  const others: Diagnostic[] = [];
  for (const finding of findings) {
    if (finding.kind !== "undeclared") {
      others.push(fieldDiagnostic(subject, finding));
      continue;
    }
    const key = [finding.place.field, finding.action, finding.reason].join();
    groups.set(key, [...(groups.get(key) ?? []), finding]);
  }
  return [...others, ...[...groups.values()].flatMap((group) => entriesDiagnostic(subject, group, said) ?? [])];
}

function entriesDiagnostic(subject: Subject, group: Undeclared[], said: Set<string>): Diagnostic | undefined {
  const [first] = group;
  if (!first) return undefined;
  const { action, reason, place, shape } = first;
  const labels = group.map(({ entry }) => entry.label);
  const [short, all, owner] = [
    titled(place.field, labels, MOST_IN_SUMMARY),
    titled(place.field, labels),
    nameOf(subject),
  ];
  const lines = (treatment: string, about = subject): string =>
    policyLines(about, place.field, labels, `undeclared: ${treatment}`);
  const warning = (summary: string, detail: string): Diagnostic => ({
    severity: "warning",
    summary,
    detail,
    path: place.path,
  });

  if (action === "fail") {
    const detail = `${owner} has ${all}, and .holdfast.yaml says to fail on that. Declare it, remove it in Azure, or change the policy.`;
    return { ...warning(`Undeclared ${short} in ${owner}`, detail), severity: "error" };
  }
  if (action === "remove") {
    const keep = `To keep it, declare it or put this in .holdfast.yaml:\n\n${lines("keep")}`;
    if (reason === "foreign")
      return warning(
        `Removing ${short}, which another writer added to ${owner}`,
        `The configuration does not have ${all}. ${keep}`,
      );
    if (reason !== "unrecorded") return undefined;
    return warning(
      `Removing ${short} from ${owner}`,
      `The configuration does not have ${all}, and nothing records who added it. ${keep}`,
    );
  }
  switch (reason) {
    case "foreign": {
      const choice = (about: Subject): string =>
        `To remove it, put this in .holdfast.yaml; "keep" in place of "remove" ends this warning:\n\n${lines("remove", about)}`;
      if (place.field !== "tags")
        return warning(
          `Keeping ${short}, which another writer added to ${owner}`,
          `No resource of this state manages ${all}. ${choice(subject)}`,
        );
      // A policy tags a whole estate, and that is one piece of news.
      const unsaid = labels.filter((label) => !said.has(`tag ${label.toLowerCase()}`));
      for (const label of unsaid) said.add(`tag ${label.toLowerCase()}`);
      if (unsaid.length === 0) return undefined;
      return warning(
        `Keeping ${short}, which another writer added`,
        `Seen on ${owner}, and not repeated for other resources. ${choice({ type: '"*"', values: {} })}`,
      );
    }
    case "unsure":
      return warning(
        `Keeping ${short} of ${owner}, whose owner is not known`,
        `Holdfast could not read the state to see whether another resource manages ${all}. Check that "state pull" works here.`,
      );
    case "in-use":
      return warning(
        `Keeping ${short} of ${owner}, which is in use`,
        "The configuration does not have it, but Azure cannot remove an entry that another one names:\n\n" +
          `${group.map(({ entry, usedBy }) => `  ${JSON.stringify(entry.label)} is named by ${usedBy}`).join("\n")}\n\n` +
          `It goes once nothing names it. To keep it for good, declare it or put this in .holdfast.yaml:\n\n${lines("keep")}`,
      );
    case "permanent":
      return warning(
        `Keeping ${short} of ${owner}`,
        `The configuration does not have it, and Azure cannot remove it without a replacement, which loses the data. ` +
          `To replace the resource, use -replace. To end this warning, put this in .holdfast.yaml:\n\n${lines("keep")}`,
      );
    case "declared":
      if (!shape.standalone || !shape.key) return undefined;
      return warning(
        `${short} stays in ${owner}`,
        `With no ${place.field} left in the configuration, Azure keeps ${all}. Unless a standalone resource is taking it over, remove it with "${place.field} = []".`,
      );
    default:
      return undefined;
  }
}

function fieldDiagnostic(subject: Subject, finding: Exclude<Finding, Undeclared>): Diagnostic {
  const { field, path } = finding.place;
  const owner = nameOf(subject);
  const handOver = policyLines(subject, field, [], "hand_over: true");
  switch (finding.kind) {
    case "pinned":
      return {
        severity: "warning",
        summary: `Not replacing ${owner}, whose ${field} changed outside Terraform`,
        detail:
          `It was ${JSON.stringify(finding.earlier)} and is now ${JSON.stringify(finding.live)}. Only a replacement could change it back: ` +
          `use -replace if you want that. To accept it, change the configuration to match, or put this in .holdfast.yaml:\n\n${handOver}`,
        path,
      };
    case "unexplained-replacement":
      return {
        severity: "warning",
        summary: `Replacing ${owner} to remove its ${field}`,
        detail: `The configuration does not set ${field}. If Azure or another writer did, keep the resource by declaring it, or with this in .holdfast.yaml:\n\n${handOver}`,
        path,
      };
    case "unsupported":
      return {
        severity: "error",
        summary: `Holdfast does not know ${field}`,
        detail:
          `The installed azurerm has ${field} in ${subject.type}, and this Holdfast could not send it to Azure. Upgrade Holdfast, ` +
          `or hand the type to the official provider with this in .holdfast.yaml:\n\n  forward: [${subject.type}]`,
        path,
      };
  }
}

/** Names what other writers added to a resource that is to be destroyed or replaced. */
export function foreignLossDiagnostics(subject: Subject, shapes: Shapes, marks: Marks): Diagnostic[] {
  const lost: { address: string; title: string }[] = [];
  for (const { place, entry } of allEntries(shapes, subject.values)) {
    const isForeign = marks.foreign.has(place.address) || marks.unsure.has(place.address);
    // Tags only describe the resource, so nothing is lost with them.
    if (!isForeign || place.field === "tags" || lost.some(({ address }) => place.address.startsWith(address))) continue;
    lost.push({ address: place.address, title: titled(place.field, [entry.label]) });
  }
  if (lost.length === 0) return [];
  return [
    {
      severity: "warning",
      summary: `What other writers added to ${nameOf(subject)} goes with it`,
      detail: `This plan destroys the resource, and with it:\n\n${lost.map(({ title }) => `  ${title}`).join("\n")}`,
    },
  ];
}
