import { isDoc } from "../../../src/sandbox/core/json.ts";

export interface Difference {
  /** Such as `status`, `headers.etag` or `body.properties.securityRules.0.name`. */
  path: string;
  recorded: unknown;
  actual: unknown;
}

const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/;
const WEAK_ETAG = /^W\/".+"$/;
const ZEROED_ETAG = /^W\/"[0-]+"$/;
const MADE_UP_GUID = /\.(resourceGuid|uniqueId|vmId|principalId|clientId|tenantId|name)$/;

/**
 * Compares answers value by value. What differs in every run is compared by its form:
 * - GUIDs that Azure makes up, and timestamps.
 * - Error messages, since the sandbox words its own. Codes must be equal.
 * - Weak ETags, which must change exactly when the recorded ones did.
 */
export class Comparer {
  /** From recorded ETags to the sandbox's. */
  readonly etags = new Map<string, string>();

  compare(path: string, recorded, actual): Difference[] {
    if (Array.isArray(recorded) && Array.isArray(actual)) {
      const length = Math.max(recorded.length, actual.length);
      return Array.from({ length }, (_, index) =>
        this.compare(`${path}.${index}`, recorded[index], actual[index]),
      ).flat();
    }
    if (isDoc(recorded) && isDoc(actual)) {
      const keys = new Set([...Object.keys(recorded), ...Object.keys(actual)]);
      return [...keys].flatMap((key) => this.compare(`${path}.${key}`, recorded[key], actual[key]));
    }
    return this.#agree(path, recorded ?? undefined, actual ?? undefined) ? [] : [{ path, recorded, actual }];
  }

  #agree(path: string, recorded, actual): boolean {
    if (typeof recorded !== "string" || typeof actual !== "string") return recorded === actual;
    const both = (form: RegExp) => form.test(recorded) && form.test(actual);
    if (both(WEAK_ETAG)) return ZEROED_ETAG.test(recorded) || this.#pairs(recorded, actual);
    if (/\.error\.(.+\.)?message$/.test(path)) return actual.length > 0;
    return recorded === actual || both(TIME) || (MADE_UP_GUID.test(path) && both(GUID));
  }

  #pairs(recorded: string, actual: string): boolean {
    if (this.etags.has(recorded)) return this.etags.get(recorded) === actual;
    if ([...this.etags.values()].includes(actual)) return false;
    this.etags.set(recorded, actual);
    return true;
  }
}
