import { lastSegment } from "../../azure/documents/kind.ts";
import type { Claimant, Conflict } from "../../ownership/claims.ts";
import type { Diagnostic } from "../../protocol/diagnostic.ts";

function describe({ type, inlineBlock }: Claimant): string {
  return inlineBlock ? `the inline ${inlineBlock} of ${type}` : type;
}

/** Only a warning under destroy, which a conflict must not block. */
export function conflictDiagnostic({ claim, first, second }: Conflict, destroying: boolean): Diagnostic {
  const other = describe(first) === describe(second) ? `another ${first.type}` : describe(first);
  const inline = first.inlineBlock ?? second.inlineBlock;
  const fix = inline ? `Remove either the inline ${inline} or the standalone resource` : "Remove one of the two";
  return {
    severity: destroying ? "warning" : "error",
    summary: `Two resources claim ${claim.title} of ${JSON.stringify(lastSegment(claim.document))}`,
    detail:
      `Both ${describe(second)} and ${other} manage ${claim.title} in\n\n  ${claim.document}\n\n` +
      `Each would undo the other. ${fix}, or change one so that they no longer meet.`,
    ...(second.inlineBlock && { path: second.inlineBlock.split(".", 1) }),
  };
}
