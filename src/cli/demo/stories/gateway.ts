import type { Doc } from "../../../sandbox/core/json.ts";
import type { Story } from "../story.ts";

const NAME = "agw-ingress";

export const gateway: Story = {
  name: "gateway",
  title: "Terraform resizes a gateway that the Kubernetes ingress controller runs",
  async tell(stage): Promise<void> {
    const look = (): void =>
      stage.look(NAME, ({ properties }) => [
        `up to ${properties.autoscaleConfiguration.maxCapacity} instances`,
        ...properties.httpListeners.map(
          ({ name, properties: { protocol, hostNames } }: Doc) => `${protocol} listener for ${hostNames[0] ?? name}`,
        ),
        ...properties.backendAddressPools.map(({ name }: Doc) => `pool ${name}`),
        ...properties.sslCertificates.map(({ name }: Doc) => `certificate ${name}`),
      ]);

    stage.say("You create a gateway with placeholders, and ignore changes to what the controller will manage.");
    await stage.apply();
    look();

    stage.say("The shop team deploys. The controller uploads their certificate and deletes your placeholders.");
    await stage.act("agic", { gateway: NAME, ingress: ["shop.example.com"], tls: true });

    stage.say("You raise max_capacity to 11. Azure takes only the whole gateway, and never returns a certificate.");
    stage.race(
      "agic",
      { gateway: NAME, ingress: ["shop.example.com", "blog.example.com"], tls: true },
      "After Holdfast has read the gateway, and before it writes, the controller adds blog.example.com.",
    );
    await stage.apply({ max_capacity: 11 });
    look();
  },
};
