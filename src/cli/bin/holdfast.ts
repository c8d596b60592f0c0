#!/usr/bin/env node
import { runMain } from "../errors.ts";
import { isCli } from "../executable.ts";
import { runTerraform } from "../terraform/run.ts";

// The everyday command loads no argument parser: all that follows it is Terraform's.
const [command, ...args] = process.argv.slice(2);
await runMain(async () =>
  isCli(command) ? runTerraform(command, args) : (await import("../program.ts")).runProgram(),
);
