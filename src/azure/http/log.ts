import { appendFileSync } from "node:fs";

export interface LogSettings {
  enabled: boolean;
  path: string;
}

export function logSettings(env: NodeJS.ProcessEnv): LogSettings {
  const level = (env.TF_LOG_PROVIDER || env.TF_LOG || "").toLowerCase();
  return { enabled: ["debug", "trace", "json"].includes(level), path: env.TF_LOG_PATH ?? "" };
}

/** Poll URLs and next links carry signatures in their query, so only the API version is shown. */
export function logRequest(settings: LogSettings, method: string, url: URL, outcome: string): void {
  if (!settings.enabled) return;
  const version = url.searchParams.get("api-version");
  const query = version ? `?api-version=${encodeURIComponent(version)}` : "";
  const line = `${new Date().toISOString()} [DEBUG] holdfast: ${method} ${url.origin}${url.pathname}${query}: ${outcome}\n`;
  try {
    if (settings.path) appendFileSync(settings.path, line);
    else process.stderr.write(line);
  } catch {
    // A log that cannot be written must not fail a write that Azure has accepted.
    process.stderr.write(line);
  }
}
