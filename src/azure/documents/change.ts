import type { JsonObject, RetryRule } from "../azure.ts";
import type { Access, DocumentRef } from "./kind.ts";

/** How far a change has got with Azure. `sent` means that Azure may hold it, and did not say. */
export type Progress = "unsent" | "sent" | "accepted";

/** What one resource wants of one document. */
export interface Change extends Access {
  document: DocumentRef;
  /**
   * Gives the document as it should be, or null to delete it, from a private copy of a fresh read. Called again at
   * each attempt. Undefined asks for no write.
   */
  edit(live: JsonObject | undefined): Promise<JsonObject | null | undefined> | JsonObject | null | undefined;
  /** The document should exist, so a 404 may be a read that lags. */
  expectsDocument?: boolean;
  /** It deletes a child. */
  deletes?: boolean;
  retryOn?: readonly RetryRule[];
  /** Kept up to date by the queue. */
  status: { progress: Progress };
}

/** A change that waits for its turn. */
export interface Waiting {
  change: Change;
  /** It failed in a merged write, and now goes alone so that the fault finds its owner. */
  failedWithOthers?: unknown;
  /** Takes the document as read after the write; undefined when that read failed or found nothing. */
  resolve(document: JsonObject | undefined): void;
  reject(error: unknown): void;
}
