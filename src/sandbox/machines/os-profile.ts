import { badRequest } from "../core/errors.ts";
import { type Doc, omit } from "../core/json.ts";

/** The profile with its defaults, and without the password, custom data and unattend content, which never come back. */
export function osProfile(sent: Doc, osType: string, isNew: boolean): Doc {
  if (isNew) checkSignIn(sent);
  const configuration =
    osType === "Windows"
      ? { windowsConfiguration: windows(sent.windowsConfiguration ?? {}) }
      : { linuxConfiguration: linux(sent.linuxConfiguration ?? {}) };
  return {
    secrets: [],
    allowExtensionOperations: true,
    requireGuestProvisionSignal: true,
    ...omit(sent, ["adminPassword", "customData"]),
    ...configuration,
  };
}

function checkSignIn({ adminUsername, computerName, adminPassword, linuxConfiguration }: Doc): void {
  if (!adminUsername || !computerName)
    throw badRequest("InvalidParameter", "osProfile needs adminUsername and computerName.");
  const { disablePasswordAuthentication, ssh } = linuxConfiguration ?? {};
  if (disablePasswordAuthentication ? !ssh?.publicKeys?.length : !adminPassword) {
    throw badRequest("InvalidParameter", "osProfile needs adminPassword, or an SSH key when passwords are disabled.");
  }
}

function linux(sent: Doc): Doc {
  return {
    disablePasswordAuthentication: false,
    provisionVMAgent: true,
    ...sent,
    ssh: sent.ssh?.publicKeys?.length ? sent.ssh : undefined,
    patchSettings: patchSettings(sent.patchSettings, "ImageDefault"),
  };
}

function windows(sent: Doc): Doc {
  return {
    provisionVMAgent: true,
    enableAutomaticUpdates: true,
    enableVMAgentPlatformUpdates: true,
    ...sent,
    winRM: sent.winRM?.listeners?.length ? sent.winRM : undefined,
    additionalUnattendContent: sent.additionalUnattendContent?.map((entry: Doc) => omit(entry, ["content"])),
    patchSettings: patchSettings(
      sent.patchSettings,
      sent.enableAutomaticUpdates === false ? "Manual" : "AutomaticByOS",
    ),
  };
}

function patchSettings(sent: Doc = {}, defaultMode: string): Doc {
  const patchMode = sent.patchMode || defaultMode;
  const { rebootSetting, ...platform } = sent.automaticByPlatformSettings ?? {};
  const applies = patchMode === "AutomaticByPlatform" && sent.automaticByPlatformSettings;
  return {
    ...sent,
    patchMode,
    assessmentMode: sent.assessmentMode || "ImageDefault",
    automaticByPlatformSettings: applies ? { ...platform, rebootSetting: rebootSetting || undefined } : undefined,
  };
}
