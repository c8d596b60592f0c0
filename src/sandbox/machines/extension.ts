import type { Cloud } from "../core/cloud.ts";
import { ArmError, badRequest } from "../core/errors.ts";
import type { Resource, ResourceType } from "../core/family.ts";
import { type Doc, omit, pick, sameText } from "../core/json.ts";
import { parentOf } from "../core/resource-id.ts";
import { encryptDisks } from "./disk-encryption.ts";
import { EXTENSION_TYPE, extensionsOf, extensionView } from "./instance-view.ts";
import { notAllowed, powerOf } from "./refusals.ts";

/** What an extension does in the guest. It returns its error text if it fails. */
type Handler = (settings: Doc, machine: Resource, cloud: Cloud) => string | undefined;

const HANDLERS: Record<string, Handler> = {
  azurediskencryption: (settings, machine, cloud) => encryptDisks("Windows", settings, machine, cloud),
  azurediskencryptionforlinux: (settings, machine, cloud) => encryptDisks("Linux", settings, machine, cloud),
  customscript: runScript,
  customscriptextension: runScript,
};

export const extension: ResourceType = {
  type: EXTENSION_TYPE,
  operations: {
    create: { status: 201, poll: "async", state: "Creating" },
    update: { status: 200, poll: "async" },
    delete: { status: 202, poll: "both" },
  },
  put({ cloud, call, id, body, previous }): Doc {
    const machine = runningMachine(id, cloud);
    if (machine.properties.osProfile?.allowExtensionOperations === false)
      throw notAllowed(`Machine ${machine.name} does not allow extensions.`);
    const properties: Doc = {
      autoUpgradeMinorVersion: false,
      ...pick(previous?.properties, ["publisher", "type"]),
      ...omit(body.properties, ["protectedSettings", "instanceView"]),
      // Settings are the extension's own business, nulls and all.
      settings: call.body?.properties?.settings,
    };
    const { publisher, type, typeHandlerVersion } = properties;
    if (!publisher || !type || !typeHandlerVersion)
      throw badRequest("InvalidParameter", "An extension needs publisher, type and typeHandlerVersion.");
    const twin = extensionsOf(machine.id, cloud).find(
      (other) =>
        other !== previous && sameText(other.properties.publisher, publisher) && sameText(other.properties.type, type),
    );
    if (twin) throw badRequest("BadRequest", `Extension ${twin.name} has the handler ${publisher}.${type} already.`);
    return { properties, hidden: { protectedSettings: body.properties.protectedSettings } };
  },
  finish(resource, { kind }, cloud): void {
    const { name, properties, hidden } = resource;
    const machine = cloud.store.find(parentOf(resource.id));
    if (kind === "patch" || !machine) return;
    const settings = { ...properties.settings, ...hidden?.protectedSettings };
    const fault = HANDLERS[properties.type.toLowerCase()]?.(settings, machine, cloud);
    resource.hidden = { ...hidden, message: fault ?? "Enable succeeded." };
    if (fault && !properties.suppressFailures)
      throw new ArmError(400, "VMExtensionProvisioningError", `Extension ${name} reported a failure: ${fault}`);
  },
  view(copy, { call, stored }): void {
    if (stored.properties.settings) copy.properties.settings = structuredClone(stored.properties.settings);
    if (sameText(call.query.get("$expand"), "instanceView")) copy.properties.instanceView = extensionView(stored);
  },
  checkDelete: ({ id }, { cloud }) => void runningMachine(id, cloud),
};

function runningMachine(extensionId: string, cloud: Cloud): Resource {
  const machine = cloud.store.find(parentOf(extensionId)) as Resource;
  if (powerOf(machine) !== "running")
    throw notAllowed(`Machine ${machine.name} must run for its extensions to change.`);
  return machine;
}

/** Nothing is run. A command fails if it ends in `exit N`, and then its output is what it gives to `echo`. */
function runScript({ commandToExecute = "" }: Doc): string | undefined {
  const status = /\bexit ([1-9]\d*)\s*$/.exec(commandToExecute)?.[1];
  const output = /\becho ([^;&]*)/.exec(commandToExecute)?.[1] ?? "";
  return status && `The command ended with exit status ${status}. ${output}`.trim();
}
