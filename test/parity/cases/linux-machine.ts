import { KEY_SIGN_IN, PASSWORD, UBUNTU } from "../../support/machines.ts";
import type { ParityCase } from "../case.ts";
import { KEEPS_OWN_DISK, machineCase } from "../machine-case.ts";

export const parityCase: ParityCase = {
  ...machineCase({
    name: "Linux",
    signIn: KEY_SIGN_IN,
    image: UBUNTU,
    full: (n) => `license_type = ${n === 1 ? '"UBUNTU_PRO"' : "null"}`,
    spot: `
      admin_password                    = "${PASSWORD}"
      disable_password_authentication   = false
      vm_agent_platform_updates_enabled = false`,
    certificate: "",
  }),
  differences: [KEEPS_OWN_DISK],
};
