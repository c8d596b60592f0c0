import type { JsonObject } from "../azure.ts";
import { textAt } from "./json.ts";

const MOST_KEPT = 4;

function versionOf(id: string, document: JsonObject | undefined): string {
  return `${id.toLowerCase()} ${textAt(document, "etag") || JSON.stringify(document)}`;
}

/**
 * The reads that this process has written over. An answer that equals one comes from a replica that lags. A write that
 * rested on it would undo our own where there is no ETag, and "nothing to do" would be wrong anywhere.
 */
export class PastReads {
  private versions: string[] = [];
  /** Documents that we deleted, of which every version is past. */
  private readonly removed = new Set<string>();

  add(id: string, document: JsonObject | undefined): void {
    this.versions = [...this.versions, versionOf(id, document)].slice(-MOST_KEPT);
  }

  addRemoval(id: string): void {
    this.removed.add(id.toLowerCase());
  }

  has(id: string, document: JsonObject | undefined): boolean {
    if (document && this.removed.has(id.toLowerCase())) return true;
    return this.versions.length > 0 && this.versions.includes(versionOf(id, document));
  }

  /** Azure has kept to this answer, so the document really is as it was before. */
  forget(id: string, document: JsonObject | undefined): void {
    this.removed.delete(id.toLowerCase());
    const version = versionOf(id, document);
    this.versions = this.versions.filter((other) => other !== version);
  }
}
