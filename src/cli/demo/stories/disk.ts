import type { Story } from "../story.ts";

export const disk: Story = {
  name: "disk",
  title: "A data disk is encrypted from outside, and survives",
  async tell(stage): Promise<void> {
    const look = (): void =>
      stage.look("disk-orders", ({ properties }) => [
        `${properties.diskSizeGB} GB, ${properties.encryptionSettingsCollection?.enabled ? "encrypted" : "not encrypted"}`,
        `unique id ${properties.uniqueId}`,
      ]);

    stage.say("You create a disk with Terraform.");
    await stage.apply();
    look();

    stage.say(
      "The security team turns on disk encryption. Azure records that on the disk; your code says nothing of it.",
    );
    await stage.act("encrypt-disk", { disk: "disk-orders" });

    stage.say("You plan again, having changed nothing. To replace a disk is to lose its data.");
    await stage.plan();

    stage.say("You grow the disk. It is the same disk afterwards, and still encrypted.");
    await stage.apply({ size_gb: 256 });
    look();
  },
};
