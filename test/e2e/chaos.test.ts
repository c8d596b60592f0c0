import { describe, expect, test } from "vitest";
import { RESOURCES } from "../../src/resources/families.ts";
import { runCampaign } from "../chaos/campaign.ts";
import { Dice } from "../chaos/dice.ts";
import { FAMILIES } from "../chaos/families.ts";
import { idOf, LOCATION } from "../chaos/model.ts";
import { Story } from "../chaos/story.ts";
import { onCleanup } from "../support/cleanup.ts";

const families = Object.keys(FAMILIES);

test("the families hold every native type", () => {
  const resources = Object.values(FAMILIES).flatMap((family) =>
    [1, 2, 3, 4, 5, 6, 7, 8].flatMap((seed) => family.resources(new Dice(seed, 0))),
  );
  const types = new Set(resources.filter(Boolean).map(({ address }) => address.split(".")[0]));
  expect([...types].sort()).toEqual([...RESOURCES.keys()].sort());
});

test("two rounds of each family keep the invariants", async () => {
  const campaigns = families.map((family) => runCampaign({ seed: 1, rounds: 2, workers: 1, families: [family] }));
  const results = await Promise.all(campaigns);
  expect(results.flatMap(({ failures }) => failures)).toEqual([]);
  for (const { tally } of results) expect(tally.headings).toMatchObject({ totals: { rounds: 2 }, faults: {} });
});

describe.concurrent("a planted violation is found", () => {
  const CALM = { rate: 0, writeRate: 0, rivalChance: 0 };
  const NSG = idOf("Network/networkSecurityGroups", "nsg0");

  async function start() {
    const story = await Story.start("security", 1);
    const { sandbox } = story.project;
    onCleanup(() => sandbox.close());
    const play = async (round, weather = {}) =>
      (await story.round(round, { ...CALM, ...weather })).map(({ invariant, detail }) => `${invariant}: ${detail}`);
    return { story, sandbox, play };
  }

  test("Azure differs from the configuration", async () => {
    const { sandbox, play } = await start();
    await sandbox.act("policy-tags", { tags: ["owner=policy"], enforce: true });
    await sandbox.request("PUT", idOf("Network/routeTables", "stray"), { location: LOCATION });
    expect(await play(0)).toEqual([
      expect.stringMatching(/^converges: .*tags.owner should hold "terraform"/),
      expect.stringMatching(/^converges: .*stray is in no configuration/),
    ]);
  });

  test("the next plan is not empty", async () => {
    const { story, play } = await start();
    story.project.write('resource "terraform_data" "restless" {\n input = uuid()\n}', "restless.tf");
    expect(await play(0)).toEqual([expect.stringMatching(/^converges: the next plan is not empty.*restless/)]);
  });

  test("a create is missing from state", async () => {
    const { sandbox, play } = await start();
    sandbox.intercept(async ({ method }, next) => {
      await next();
      if (method === "PUT") return { status: 400, body: { error: { code: "Refused", message: "Or so it says." } } };
    });
    expect(await play(0)).toEqual([expect.stringMatching(/^in-state: .*nsg0 exists/)]);
  });

  test("somebody else's resource is taken over", async () => {
    const { sandbox, play } = await start();
    sandbox.intercept(async (_, next) => {
      await next();
      const group = sandbox.cloud.store.find(NSG);
      if (group) group.tags.owner = "terraform";
      for (const { properties } of group?.properties.securityRules ?? []) {
        if (properties.priority === 4000) properties.priority = 3999;
      }
    });
    expect(await play(0, { rivalChance: 1 })).toEqual([expect.stringMatching(/^not-taken-over: /)]);
  });

  test("a foreign entry is lost, and one of ours is deleted and put back", async () => {
    const { story, sandbox, play } = await start();
    expect(await play(0)).toEqual([]);
    const setTags = (operation, tags) =>
      sandbox.send("PATCH", `${NSG}/providers/Microsoft.Resources/tags/default`, { operation, properties: { tags } });
    setTags("Merge", { planted: "theirs" });
    const thing = { id: NSG, at: "tags.planted" };
    story.witness.noteForeign({ thing, marker: "planted", guarded: false, address: "the group" });
    const stop = sandbox.intercept(async () => {
      stop();
      setTags("Delete", { planted: "", owner: "" });
      story.witness.look();
    });
    expect(await play(1)).toEqual([
      expect.stringMatching(/^as-planned: .*tags.owner was deleted/),
      "foreign-kept: planted in the group was lost",
    ]);
  });
});
