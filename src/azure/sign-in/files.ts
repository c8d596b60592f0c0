import { readFileSync } from "node:fs";
import { SignInError } from "../errors.ts";

/** `setting` is the argument or variable that named the file. */
export function readBytes(path: string, setting: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // People do paste the secret itself where its path belongs, so the path is left out.
    const cause = code === "ENOENT" ? "does not exist" : `cannot be read (${code})`;
    throw new SignInError(
      "Could not read a sign-in file",
      `The file that ${setting} names ${cause}. Correct the path, or unset it.`,
    );
  }
}

/** Without a byte order mark or surrounding space. Windows PowerShell's `>` writes UTF-16. */
export function readText(path: string, setting: string): string {
  const bytes = readBytes(path, setting);
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes).trim();
  if (text === "")
    throw new SignInError("Empty sign-in file", `The file that ${setting} names is empty. Fill it, or unset it.`);
  return text;
}
