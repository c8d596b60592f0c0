import type { Story } from "../story.ts";

const ALLOW_ALL = {
  priority: 100,
  direction: "Inbound",
  access: "Allow",
  protocol: "*",
  sourceAddressPrefix: "*",
  sourcePortRange: "*",
  destinationAddressPrefix: "*",
  destinationPortRange: "*",
};

interface Rule {
  name: string;
  properties: Record<string, string>;
}

export const nsg: Story = {
  name: "nsg",
  title: "Four writers share a security group, and only the rogue changes go",
  async tell(stage): Promise<void> {
    const look = (): void =>
      stage.look("nsg-web", ({ properties, tags = {} }) => [
        ...properties.securityRules.map(
          ({ name, properties: rule }: Rule) =>
            `rule ${name}: port ${rule.destinationPortRange} from ${rule.sourceAddressPrefix}`,
        ),
        ...Object.entries(tags).map(([name, value]) => `tag ${name} = ${value}`),
      ]);

    stage.say("You create a security group with one inline rule. A second rule is a resource of its own.");
    await stage.apply();
    look();

    stage.say("Azure Policy adds a tag, and somebody is careless in the portal.");
    await stage.act("policy-tags", { tags: ["cost-centre=4711"], scope: "nsg-web" });
    await stage.act("portal", { resource: "ssh-from-office", set: ["properties.sourceAddressPrefix=10.10.0.0/16"] });
    const set = [`properties=${JSON.stringify(ALLOW_ALL)}`];
    await stage.act("portal", { resource: "nsg-web", create: "securityRules/allow-all", set });

    stage.say("You plan again. The open door should close; your SSH rule and the Policy tag should stay.");
    await stage.plan();

    stage.say("You apply.");
    await stage.apply();
    look();
  },
};
