#!/usr/bin/env node
import { runMain } from "../errors.ts";
import { runTerraform } from "../terraform/run.ts";

await runMain(() => runTerraform("tofu", process.argv.slice(2)));
