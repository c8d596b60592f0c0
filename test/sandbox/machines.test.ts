import { expect, test } from "vitest";
import { BASE, nic, PASSWORD, plantBase } from "../support/machines.ts";
import { location, sandboxWithGroup } from "./client.ts";

const MACHINE = `${BASE}/Microsoft.Compute/virtualMachines/web`;
const [OS, DATA] = ["os", "data"].map((name) => `${BASE}/Microsoft.Compute/disks/${name}`);
const SCRIPT = { publisher: "Microsoft.Azure.Extensions", type: "CustomScript", typeHandlerVersion: "2.1" };

async function sandboxWithMachine() {
  const sandbox = await sandboxWithGroup();
  await plantBase(sandbox, ["first", "second"]);
  await sandbox.request("PUT", MACHINE, {
    location,
    properties: {
      hardwareProfile: { vmSize: "Standard_D2s_v3" },
      networkProfile: { networkInterfaces: [{ id: nic("first") }] },
      osProfile: { computerName: "web", adminUsername: "ops", adminPassword: PASSWORD },
      storageProfile: {
        imageReference: { publisher: "Canonical", offer: "ubuntu", sku: "server", version: "latest" },
        osDisk: { name: "os" },
        dataDisks: [{ lun: 0, name: "data", createOption: "Empty", diskSizeGB: 8 }],
      },
    },
  });
  return sandbox;
}

test.for([
  ["a size of another series", MACHINE, { properties: { hardwareProfile: { vmSize: "Standard_F2s_v2" } } }],
  ["another interface", MACHINE, { properties: { networkProfile: { networkInterfaces: [{ id: nic("second") }] } } }],
  ["encryption at host", MACHINE, { properties: { securityProfile: { encryptionAtHost: true } } }],
  ["a larger OS disk", OS, { properties: { diskSizeGB: 64 } }],
  ["a data disk's SKU", DATA, { sku: { name: "Premium_LRS" } }],
  ["a data disk's encryption set", DATA, { properties: { encryption: { diskEncryptionSetId: `${BASE}/set` } } }],
] as const)("%s needs the machine deallocated, and not only stopped", async ([, id, change]) => {
  const sandbox = await sandboxWithMachine();
  await sandbox.request("POST", `${MACHINE}/powerOff`);
  await expect(sandbox.request("PATCH", id, change)).rejects.toThrow(/deallocate|while its machine runs/i);
  await sandbox.request("POST", `${MACHINE}/deallocate`);
  expect(await sandbox.request("PATCH", id, change)).toMatchObject(change);
});

test("a machine holds its disks and its secrets, and takes extensions only while it runs", async () => {
  const sandbox = await sandboxWithMachine();
  expect(JSON.stringify(sandbox.get(MACHINE))).not.toContain(PASSWORD);
  await expect(sandbox.request("DELETE", DATA)).rejects.toThrow("is attached");
  await expect(sandbox.request("PATCH", DATA, { properties: { diskSizeGB: 8192 } })).rejects.toThrow("detached");
  const rename = { properties: { osProfile: { computerName: "other" } } };
  await expect(sandbox.request("PATCH", MACHINE, rename)).rejects.toThrow("PropertyChangeNotAllowed");

  await sandbox.request("POST", `${MACHINE}/deallocate`);
  expect(sandbox.get(OS)?.properties.diskState).toBe("Reserved");
  const script = { location, properties: SCRIPT };
  await expect(sandbox.request("PUT", `${MACHINE}/extensions/script`, script)).rejects.toThrow("must run");

  await sandbox.request("DELETE", MACHINE);
  for (const id of [OS, DATA]) expect(sandbox.get(id)?.properties.diskState).toBe("Unattached");
});
