import { expect, test } from "vitest";
import { ROOT_MANAGEMENT_GROUP } from "../../src/sandbox/core/resource-id.ts";
import { GROUP, IN_GROUP } from "../support/hcl.ts";
import { createProject } from "../support/project.ts";

const ROLE = "azurerm_role_assignment.app";
const READER = "/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7";

const IDENTITY = `${GROUP}
  resource "azurerm_user_assigned_identity" "app" {
    name = "app"
    ${IN_GROUP}
  }
`;
const assignment = (name: string, scope: string, role: string) => `
  resource "azurerm_role_assignment" "${name}" {
    scope        = ${scope}
    principal_id = azurerm_user_assigned_identity.app.principal_id
    ${role}
  }
`;
const GROUP_ID = "azurerm_resource_group.main.id";

test("a role assignment outlasts a new principal and a lost answer, and ignores the spelling of its ids", async () => {
  const project = await createProject({
    hcl: IDENTITY + assignment("app", `upper(${GROUP_ID})`, 'role_definition_name = "reader"'),
  });
  const { sandbox } = project;
  const assignments = () => sandbox.ids().filter((id) => id.includes("/roleAssignments/"));
  const answers: unknown[] = [];
  sandbox.settings.principalMs = 3_600_000;
  const stop = sandbox.intercept(async ({ method, path }, next) => {
    if (method !== "PUT" || !path.includes("/roleAssignments/")) return;
    const { status, body } = await next();
    if (answers.push(body.error?.code ?? status) === 2) sandbox.settings.principalMs = 0;
    if (status === 201) return "drop";
  });
  expect((await project.apply()).warnings).toBe("");
  stop();
  expect(answers).toEqual(["PrincipalNotFound", "PrincipalNotFound", 201]);
  expect(assignments()).toEqual([expect.stringContaining(project.state(ROLE).name)]);

  project.write(
    IDENTITY +
      assignment("app", `lower(${GROUP_ID})`, `role_definition_id = "${READER}"`) +
      assignment("twin", GROUP_ID, 'role_definition_name = "Reader"') +
      assignment("typo", GROUP_ID, `role_definition_name = "Reader's"`),
  );
  const { changes, errors } = await project.fails("apply");
  expect(Object.keys(changes)).not.toContain(ROLE);
  expect(errors).toContain(`import it with this id:\n\n  ${assignments()[0]}`);
  expect(errors).toContain(`No role named "Reader's"`);
  expect(assignments()).toHaveLength(1);

  // The answer is lost, the next read lags, and Azure takes the repeat for a second assignment.
  const troubles = ["drop", { status: 404 }, { status: 409, body: { error: { code: "RoleAssignmentExists" } } }];
  sandbox.intercept(async ({ method, path }, next) => {
    if (!path.includes("/roleAssignments/") || (troubles.length === 3 && method !== "PUT")) return;
    await next();
    return troubles.shift();
  });
  project.write(assignment("late", GROUP_ID, 'role_definition_name = "Owner"'), "late.tf");
  await project.apply("-target=azurerm_role_assignment.late");
  expect(troubles).toEqual([]);
  expect(assignments().slice(1)).toEqual([project.state("azurerm_role_assignment.late").id]);
});

test("a role is given at a management group, and taken back", async () => {
  const at = (scope: string, role: string) => IDENTITY + assignment("app", `"${scope}"`, role);
  const project = await createProject({ hcl: at(ROOT_MANAGEMENT_GROUP, 'role_definition_name = "Reader"') });
  await project.apply();
  const { id } = project.state(ROLE);
  expect(project.sandbox.get(id).properties).toMatchObject({ scope: ROOT_MANAGEMENT_GROUP, roleDefinitionId: READER });
  project.write(at(ROOT_MANAGEMENT_GROUP.toLowerCase(), `role_definition_id = "${READER}"`));
  expect(await project.plan()).toMatchObject({ changes: {}, warnings: "" });
  await project.destroy();
  expect(project.sandbox.ids()).toEqual([]);
});

test("a bad identity name and a principal that is no UUID are refused at plan", async () => {
  const project = await createProject({
    hcl: `${IDENTITY.replace('name = "app"', 'name = "my app"')}
      resource "azurerm_role_assignment" "app" {
        scope                = "/"
        principal_id         = "someone@example.com"
        role_definition_name = "Reader"
        depends_on           = [azurerm_resource_group.main]
      }`,
  });
  const { errors } = await project.fails("plan");
  expect(errors).toContain('but is "my app"');
  expect(errors).toContain('but is "someone@example.com"');
});
