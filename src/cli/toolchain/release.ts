import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { unzipSync } from "fflate";
import { CommandError } from "../errors.ts";
import type { Tool } from "./tools.ts";

/** Downloads the makers' own release into a folder, if it matches their published checksum. */
export async function downloadRelease(tool: Tool, folder: string): Promise<void> {
  const { url, file, checksums } = tool.release;
  const published = (await download(`${url}/${checksums}`))
    .toString()
    .split("\n")
    .map((line) => line.trim().split(/\s+\*?/))
    .find(([, name]) => name === file)?.[0];
  if (!published) throw new CommandError(`${url}/${checksums} lists no ${file}. Install ${tool.name} yourself.`);

  const bytes = await download(`${url}/${file}`);
  if (createHash("sha256").update(bytes).digest("hex") !== published) {
    throw new CommandError(`${url}/${file} does not match its published checksum, so it was not installed. Try again.`);
  }
  const files = file.endsWith(".zip") ? unzipSync(bytes) : { [file]: bytes };
  for (const [name, content] of Object.entries(files)) {
    if (basename(name).startsWith(tool.executable)) {
      await writeFile(join(folder, basename(name)), content, { mode: 0o755 });
    }
  }
}

async function download(url: string): Promise<Buffer> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new CommandError(`Cannot download ${url} (${message}). Check the network, or install micromamba.`);
  }
}
