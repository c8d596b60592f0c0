import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|\/\*[\s\S]*?\*\/|(?:#|\/\/).*/g;

/** A block that holds another cannot be written on one line, so each of these starts a line. */
const BACKEND_BLOCK = /^\s*(?:backend\b\s*"?([\w-]+)"?|(cloud)|(state_store)\b\s*"?[\w-]+"?)\s*\{/m;

/** The kind of backend that a root module's files ask for, which `init` may not have seen yet. */
export function configuredBackend(directory: string): string | undefined {
  const files = readdirSync(directory)
    .filter((name) => /^[^.].*\.(tf|tofu)(\.json)?$/.test(name))
    .sort();
  const isOverride = (name: string): boolean => /(^|_)override\.(tf|tofu)(\.json)?$/.test(name);
  const backendsIn = (names: string[]): string[] => names.flatMap((name) => backendOf(join(directory, name)) ?? []);
  const ordinary = backendsIn(files.filter((name) => !isOverride(name)));
  return backendsIn(files.filter(isOverride)).at(-1) ?? ordinary.find((type) => type !== "local") ?? ordinary[0];
}

function backendOf(file: string): string | undefined {
  const text = readFileSync(file, "utf8").trimStart();
  if (file.endsWith(".json")) return backendOfJson(text);
  const code = text.replace(STRING_OR_COMMENT, (match) => (match.startsWith('"') ? match : ""));
  return BACKEND_BLOCK.exec(code)?.slice(1).find(Boolean);
}

function backendOfJson(text: string): string | undefined {
  try {
    // At every level, JSON configuration may have an object or a list of them.
    for (const settings of [JSON.parse(text)].flat().flatMap((root) => root.terraform ?? [])) {
      const type = Object.keys([settings.backend ?? {}].flat()[0])[0];
      const found = type ?? ["cloud", "state_store"].find((name) => name in settings);
      if (found) return found;
    }
  } catch {
    // Terraform refuses the file too, and says where it is wrong.
  }
  return undefined;
}
