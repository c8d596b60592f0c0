import type { Story } from "../story.ts";

export const vault: Story = {
  name: "vault",
  title: "A key rotates and a firewall opens, and only the firewall is put back",
  async tell(stage): Promise<void> {
    const look = (): void =>
      stage.look("kv-shop", ({ properties: { networkAcls, accessPolicies } }) => [
        `firewall: ${networkAcls.defaultAction}, but for ${networkAcls.ipRules.map(({ value }: { value: string }) => value).join(" and ")}`,
        `${accessPolicies.length} access policies`,
      ]);

    stage.say("You create a vault with a firewall and a key. One access policy is inline, and one stands alone.");
    await stage.apply();
    look();

    stage.say("The key rotates, and its new version has an expiry. Somebody lets their home network in.");
    await stage.act("rotate-key", { vault: "kv-shop", key: "orders" });
    await stage.act("portal", {
      resource: "kv-shop",
      append: ['properties.networkAcls.ipRules={"value":"198.51.100.0/24"}'],
    });

    stage.say("You plan again. The firewall should close; the key and both policies should stay.");
    await stage.plan();

    stage.say("You apply.");
    await stage.apply();
    look();
  },
};
