import { XMLBuilder, XMLParser } from "fast-xml-parser";
import { type Doc, isDoc } from "../core/json.ts";

// The data plane has the settings that Resource Manager stores, as XML with capitals and comma-separated lists.

const LIST = /^(allowed(Origins|Methods|Headers)|exposedHeaders)$/;
const NUMBER = /^(days|maxAgeInSeconds)$/;
const BOOLEAN = /^(enabled|read|write|delete|includeAPIs)$/;

function convert(
  value: unknown,
  rename: (name: string) => string,
  leaf: (value: unknown, name: string) => unknown,
  name = "",
): unknown {
  if (Array.isArray(value) && !LIST.test(name)) return value.map((entry) => convert(entry, rename, leaf));
  if (!isDoc(value)) return leaf(value, name);
  return Object.fromEntries(
    Object.entries(value).map(([key, entry]) => [rename(key), convert(entry, rename, leaf, storedName(key))]),
  );
}

function storedName(element: string): string {
  return element === "CorsRule" ? "corsRules" : element.charAt(0).toLowerCase() + element.slice(1);
}

function elementName(stored: string): string {
  return stored === "corsRules" ? "CorsRule" : stored.charAt(0).toUpperCase() + stored.slice(1);
}

function storedValue(text: unknown, name: string): unknown {
  if (name === "cors") return { corsRules: [] };
  if (LIST.test(name)) return String(text).split(",");
  if (NUMBER.test(name)) return Number(text);
  return BOOLEAN.test(name) ? text === "true" : text || undefined;
}

export function toXml(root: string, content: Doc): string {
  const elements = convert(content, elementName, (value) => (Array.isArray(value) ? value.join() : value));
  return `<?xml version="1.0" encoding="utf-8"?>${new XMLBuilder().build({ [root]: elements })}`;
}

/** Undefined when the text is not such a document. */
export function settingsFromXml(text: string): Doc | undefined {
  const parser = new XMLParser({ parseTagValue: false, htmlEntities: true, isArray: (name) => name === "CorsRule" });
  try {
    const settings = convert(parser.parse(text, true).StorageServiceProperties, storedName, storedValue);
    return isDoc(settings) ? settings : undefined;
  } catch {
    return undefined;
  }
}
