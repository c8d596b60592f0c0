import satisfies from "semver/functions/satisfies.js";

/** Under `required_providers`: any name with our source, `azurerm` with none, and the old `azurerm = "..."`. */
const REQUIREMENT = /([\w-]+)"?\s*[=:]\s*(\{[^{}]*\}|"[^"\n]*")/g;
const REQUIREMENTS = /required_providers"?[\s:]*\{((?:[^{}]|\{[^{}]*\})*)\}/g;
const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|\/\*[\s\S]*?\*\/|(?:#|\/\/).*/g;

/** The version constraints on azurerm in the text of a configuration, native or JSON. */
export function constraintsIn(text: string): string[] {
  const code = text.replace(STRING_OR_COMMENT, (match) => (match.startsWith('"') ? match : ""));
  const requirements = [...code.matchAll(REQUIREMENTS)].flatMap(([, body = ""]) => [...body.matchAll(REQUIREMENT)]);
  return requirements.flatMap(([, name, value = ""]) => {
    const argument = (key: string): string | undefined => RegExp(`\\b${key}"?\\s*[=:]\\s*"([^"]*)"`).exec(value)?.[1];
    const constraint = value.startsWith("{") ? argument("version") : value.slice(1, -1);
    return constraint && /(^|\/)hashicorp\/azurerm$/i.test(argument("source") ?? `hashicorp/${name}`) ? constraint : [];
  });
}

/** Whether a version meets a constraint in Terraform's notation. */
export function admits(constraint: string, version: string): boolean {
  return constraint.split(",").every((part) => {
    const [, operator = "=", given = ""] = /^\s*(~>|[!<>]?=|[<>])?\s*(.*?)\s*$/s.exec(part) ?? [];
    const numbers = given.split(".");
    if (operator === "~>") return satisfies(version, `${numbers.length > 2 ? "~" : "^"}${given}`);
    // To Terraform 4.1 is 4.1.0, and not a range.
    const exact = numbers.length > 2 ? given : [...numbers, "0", "0"].slice(0, 3).join(".");
    return operator === "!=" ? exact !== version : satisfies(version, operator + exact);
  });
}
