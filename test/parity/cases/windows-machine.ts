import { PASSWORD_SIGN_IN, windowsImage } from "../../support/machines.ts";
import type { ParityCase } from "../case.ts";
import { KEEPS_OWN_DISK, machineCase, secretUrl } from "../machine-case.ts";

export const parityCase: ParityCase = {
  ...machineCase({
    name: "Windows",
    signIn: PASSWORD_SIGN_IN,
    image: windowsImage("2025-datacenter-azure-edition"),
    full: (n) => `
      license_type              = ${n === 1 ? '"Windows_Server"' : "null"}
      hotpatching_enabled       = ${n === 1}
      automatic_updates_enabled = true
      timezone                  = "W. Europe Standard Time"
      winrm_listener { protocol = "Http" }
      winrm_listener {
        protocol        = "Https"
        certificate_url = "${secretUrl(1)}"
      }`,
    spot: `
      enable_automatic_updates          = false
      patch_mode                        = "Manual"
      vm_agent_platform_updates_enabled = true
      additional_unattend_content {
        setting = "AutoLogon"
        content = "<AutoLogon><Enabled>true</Enabled></AutoLogon>"
      }`,
    certificate: 'store = "My"',
  }),
  differences: [
    KEEPS_OWN_DISK,
    { at: "step 2 state *.full license_type", reason: 'an apply returns the planned "", which both take for "None"' },
  ],
};
