import { PEOPLE } from "../../../src/sandbox/core/account.ts";
import { type Family, GROUP, IN_GROUP, idOf, ref, tagged } from "../model.ts";

const ROLES = {
  Reader: "acdd72a7-3385-48ef-bd42-f606fba81ae7",
  AcrPull: "7f951dda-4ed3-4680-a7ca-43fe172d538d",
  Contributor: "b24988ac-6180-42a0-ab88-20f7382dd24c",
};

export const identities: Family = {
  resources(dice) {
    const name = dice.name("identity");
    const identity = tagged(dice, {
      address: "azurerm_user_assigned_identity.main",
      args: { name, ...IN_GROUP },
      thing: { id: idOf("ManagedIdentity/userAssignedIdentities", name) },
      rival: {},
    });
    const assignments = Object.entries(ROLES).map(([role, guid], index) => {
      const principalId = index === 0 ? undefined : dice.pick(`${role} principal`, PEOPLE).id;
      // The provider makes the name up, so the description tells which assignment this is.
      const description = `${role} for ${principalId ?? name}`;
      const roleDefinitionId = `${GROUP.split("/", 3).join("/")}/providers/Microsoft.Authorization/roleDefinitions/${guid}`;
      return (
        dice.has(role) && {
          address: `azurerm_role_assignment.${role}`,
          args: {
            scope: GROUP,
            role_definition_name: role,
            principal_id: principalId ?? ref(identity, "principal_id"),
            description,
          },
          thing: {
            id: GROUP,
            type: "Microsoft.Authorization/roleAssignments",
            where: { properties: { description } },
            holds: { properties: { roleDefinitionId, principalId } },
          },
        }
      );
    });
    return [identity, ...assignments];
  },
};
