import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";

export function addPluginConfig(program: Command): void {
  program
    .command("plugin-config")
    .description("print a CLI configuration that makes plain terraform or tofu start Holdfast as a plugin")
    .action(() => {
      // The bundle is flat, so the plugin executable lies beside whichever chunk holds this code.
      process.stdout.write(pluginConfiguration(dirname(fileURLToPath(import.meta.url))));
    });
}

function pluginConfiguration(directory: string): string {
  return `# Makes Terraform and OpenTofu start Holdfast as hashicorp/azurerm. Save this to a file, and set
# TF_CLI_CONFIG_FILE to its path. It replaces your own CLI configuration, so copy in what you need.
#
# Prefer \`holdfast terraform\` or the holdfast-terraform executable, because as a plugin:
# - Run \`init\` WITHOUT this file. With it, Terraform removes azurerm from the lock file, and Holdfast
#   then has no official provider to forward other types to.
# - Every command warns of a development override, and is slower. \`node\` must be on PATH.
# - Holdfast cannot read state, so it cannot tell a standalone rule, subnet or route from one that
#   somebody else added. It keeps such entries, and warns.
# - Each provider block has its own process, so conflicts and writes are not coordinated across aliases.
# - Holdfast cannot tell a destroy, so a conflict between two resources stops that too.
# - Nothing refuses state that the sandbox wrote.

provider_installation {
  dev_overrides {
    "hashicorp/azurerm" = ${JSON.stringify(directory)}
  }
  direct {}
}
`;
}
