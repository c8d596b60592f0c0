import { expect, test } from "vitest";
import { addLeaves, blankRandom, differencesBetween, judge } from "./differences.ts";

function between(official: unknown, holdfast: unknown, type?: Parameters<typeof addLeaves>[3]) {
  const [left, right] = [new Map(), new Map()];
  addLeaves(left, "doc ", official, type);
  addLeaves(right, "doc ", holdfast, type);
  return differencesBetween(left, right);
}

test("order counts only in a schema's list", () => {
  const [a, b] = [{ name: "a" }, { name: "b" }];
  expect(between({ x: [a, b], y: [1, 2] }, { x: [b, a], y: [2, 1] })).toEqual([]);
  expect(between({ y: [1, 2] }, { y: [2, 1] }, ["object", { y: ["list", "number"] }])).toHaveLength(2);
});

test("only GUIDs that nobody gave are blanked", () => {
  const [given, made] = ["11111111-2222-3333-4444-555555555555", "aaaaaaaa-2222-3333-4444-555555555555"];
  expect(blankRandom([given, `id/${made}`], `tenant = "${given}"`)).toEqual([given, "id/<random>"]);
});

test("a difference that is not listed fails, and so does a listed one that is not there", () => {
  const found = between({ size: 1, key: "k1", lost: "k" }, { size: 2, key: "k2", lost: "" });
  expect(judge(found, { random: ["doc key", "doc lost"], differences: [{ at: "* tier", reason: "" }] })).toEqual([
    "doc size: official 1, holdfast 2",
    'doc lost: official "k", holdfast ""',
    "* tier: listed as a difference, but there is none",
  ]);
  expect(judge(found, { differences: [{ at: "doc *", reason: "" }] })).toEqual([]);
});
