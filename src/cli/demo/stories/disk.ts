import type { Story } from "../story.ts";

export const disk: Story = {
  name: "disk",
  title: "A machine's disks are encrypted, and survive the next plan",
  async tell(stage): Promise<void> {
    const look = (): void =>
      stage.look("disk-orders", ({ properties }) => [
        `${properties.diskSizeGB} GB, ${properties.encryptionSettingsCollection?.enabled ? "encrypted" : "not encrypted"}`,
        `unique id ${properties.uniqueId}`,
      ]);

    stage.say("You create a Windows machine with two data disks.");
    await stage.apply();
    look();

    stage.say(
      "You add the AzureDiskEncryption extension. It records its keys on each disk; your code has none of that.",
    );
    await stage.apply({ encrypt: true });
    look();

    stage.say("You plan again, having changed nothing. To replace a disk is to lose its data.");
    await stage.plan();

    stage.say("You grow the disks. They are the same disks afterwards, and still encrypted.");
    await stage.apply({ size_gb: 256 });
    look();
  },
};
