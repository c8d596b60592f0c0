import { type Family, LOCATION, ref, SUBSCRIPTION, tagged } from "../model.ts";

export const disks: Family = {
  resources(dice) {
    const groupName = dice.name("group");
    const groupId = `${SUBSCRIPTION}/resourceGroups/${groupName}`;
    const group = tagged(dice, {
      address: "azurerm_resource_group.main",
      args: { name: groupName, location: LOCATION },
      thing: { id: groupId, holds: { location: LOCATION } },
      rival: {},
    });
    const disk = (label: string) => {
      const name = dice.name(label);
      const size = 32 + dice.count(`${label} size`);
      const sku = dice.pick(`${label} sku`, ["Standard_LRS", "StandardSSD_LRS"]);
      const policy = dice.pick(`${label} policy`, ["AllowAll", "DenyAll"]);
      const properties = { diskSizeGB: size, networkAccessPolicy: policy, creationData: { createOption: "Empty" } };
      return tagged(dice, {
        address: `azurerm_managed_disk.${label}`,
        args: {
          name,
          resource_group_name: ref(group, "name"),
          location: LOCATION,
          storage_account_type: sku,
          create_option: "Empty",
          disk_size_gb: size,
          network_access_policy: policy,
        },
        thing: {
          id: `${groupId}/providers/Microsoft.Compute/disks/${name}`,
          holds: { sku: { name: sku }, properties },
        },
        rival: { sku: { name: sku }, properties },
      });
    };
    return [group, ...["data", "logs"].filter((label) => dice.has(label)).map(disk)];
  },
};
