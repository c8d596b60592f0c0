import { badRequest } from "./errors.ts";
import { isDoc } from "./json.ts";

const MAX_TAGS = 50;
const MAX_NAME = 512;
const MAX_VALUE = 256;

/** Checks a map of tags as ARM does for every type. Values become strings. */
export function checkedTags(tags: unknown): Record<string, string> {
  if (!isDoc(tags)) throw badRequest("InvalidRequestContent", "tags must be an object.");
  const entries = Object.entries(tags).map(([name, value]): [string, string] => [name, String(value ?? "")]);
  if (entries.length > MAX_TAGS) throw badRequest("TooManyTags", `A resource takes at most ${MAX_TAGS} tags.`);
  const seen = new Set<string>();
  for (const [name, value] of entries) {
    if (/[<>%&\\?/]/.test(name))
      throw badRequest("InvalidTagNameCharacters", `The tag name '${name}' has one of <>%&\\?/.`);
    if (name.length > MAX_NAME) throw badRequest("InvalidTagNameLength", `A tag name is over ${MAX_NAME} characters.`);
    if (value.length > MAX_VALUE)
      throw badRequest("InvalidTagValueLength", `Tag '${name}' is over ${MAX_VALUE} characters.`);
    if (seen.has(name.toLowerCase())) throw badRequest("DuplicateTagKey", `The tag '${name}' is given twice.`);
    seen.add(name.toLowerCase());
  }
  return Object.fromEntries(entries);
}
