import { Argument, type Command } from "commander";
import { stories } from "../demo/stories.ts";

export function addDemo(parent: Command): void {
  const width = Math.max(...stories.map(({ name }) => name.length));
  parent
    .command("demo")
    .description("watch Holdfast meet outside changes, in a sandbox; needs no Azure account")
    .addArgument(new Argument("[name]", "one story (default: all)").choices(stories.map(({ name }) => name)))
    .option("--official", "install the official provider if need be, to show what it would do")
    .option("--tools <directory>", "where to install programs (default: Holdfast's cache)")
    .addHelpText(
      "after",
      `\nStories:\n${stories.map(({ name, title }) => `  ${name.padEnd(width)}  ${title}`).join("\n")}`,
    )
    .action(async (name: string | undefined, options: { official?: boolean; tools?: string }) => {
      const { runDemo } = await import("../demo/demo.ts");
      await runDemo(
        stories.filter((story) => !name || story.name === name),
        options,
      );
    });
}
