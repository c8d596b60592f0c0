import type { Story } from "../story.ts";

const ACCOUNT = "stshopuploads";

export const firewall: Story = {
  name: "firewall",
  title: "A storage firewall loses the stranger's address and keeps Defender's scanner",
  async tell(stage): Promise<void> {
    const look = (): void =>
      stage.look(ACCOUNT, ({ properties: { networkAcls } }) => [
        `default action ${networkAcls.defaultAction}`,
        ...networkAcls.ipRules.map(({ value }: { value: string }) => `admits ${value}`),
        ...(networkAcls.resourceAccessRules ?? []).map(
          ({ resourceId }: { resourceId: string }) => `admits ${resourceId.split("/").at(-1)}`,
        ),
      ]);

    stage.say("You create a storage account that only the office may reach.");
    await stage.apply();

    stage.say("Defender for Storage lets its malware scanner in, and somebody adds their home address in the portal.");
    await stage.act("defender", { account: ACCOUNT });
    const append = ['properties.networkAcls.ipRules={"value": "198.51.100.7"}'];
    await stage.act(
      "portal",
      { resource: ACCOUNT, append },
      `Somebody added 198.51.100.7 to ${ACCOUNT} in the portal.`,
    );
    look();

    stage.say("You plan and apply. The address should go, and the scanner should stay.");
    await stage.plan();
    await stage.apply();

    stage.say("A module brings a second firewall for the same account. The two would undo each other at every apply.");
    await stage.applyInVain({ second_firewall: true });
    look();
  },
};
