import { randomBytes, randomUUID } from "node:crypto";
import { SignJWT } from "jose/jwt/sign";
import { CLIENT_ID, OBJECT_ID, TENANT_ID } from "./account.ts";
import type { Call } from "./call.ts";

export type TokenProblem = "missing" | "invalid" | "expired" | "audience";

/** The access tokens that this process has issued. No other token is accepted. */
export class Tokens {
  readonly #key = randomBytes(32);
  readonly #issued = new Map<string, { audience: string; expiresAt: number }>();

  async issue(audience: string, seconds: number): Promise<string> {
    const expiresAt = Date.now() + seconds * 1000;
    const token = await new SignJWT({ oid: OBJECT_ID, tid: TENANT_ID, appid: CLIENT_ID, idtyp: "app", ver: "1.0" })
      .setProtectedHeader({ alg: "HS256", typ: "JWT" })
      .setIssuer(`https://sts.windows.net/${TENANT_ID}/`)
      .setSubject(OBJECT_ID)
      .setAudience(audience)
      .setJti(randomUUID())
      .setIssuedAt()
      .setExpirationTime(Math.floor(expiresAt / 1000))
      .sign(this.#key);
    this.#issued.set(token, { audience: bare(audience), expiresAt });
    return token;
  }

  /** What is wrong with the call's bearer token, if anything. */
  check(call: Call, audiences: readonly string[]): TokenProblem | undefined {
    const token = /^Bearer (.+)$/i.exec(call.headers.authorization ?? "")?.[1];
    if (!token) return "missing";
    const issued = this.#issued.get(token);
    if (!issued) return "invalid";
    if (issued.expiresAt <= Date.now()) return "expired";
    return audiences.some((audience) => bare(audience) === issued.audience) ? undefined : "audience";
  }

  /** Ends every token now, whatever its `exp` says. */
  expireAll(): void {
    for (const issued of this.#issued.values()) issued.expiresAt = 0;
  }
}

function bare(audience: string): string {
  return audience.replace(/\/+$/, "");
}
