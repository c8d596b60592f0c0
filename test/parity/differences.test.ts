import { expect, test } from "vitest";
import { addLeaves, blankRandom, differencesBetween, judge } from "./differences.ts";

function between(official: unknown, holdfast: unknown, type?: Parameters<typeof addLeaves>[3]) {
  const [left, right] = [new Map(), new Map()];
  addLeaves(left, "1 state a ", official, type);
  addLeaves(right, "1 state a ", holdfast, type);
  return differencesBetween(left, right);
}

test("order counts only in a schema's list", () => {
  const [a, b] = [{ name: "a" }, { name: "b" }];
  expect(between({ x: [a, b], y: [1, 2] }, { x: [b, a], y: [2, 1] })).toEqual([]);
  expect(between({ y: [1, 2] }, { y: [2, 1] }, ["object", { y: ["list", "number"] }])).toHaveLength(1);
});

test("another order of named blocks, or one more of them, is one difference", () => {
  const [a, b] = [1, 2].map((port) => ({ name: `r${port}`, port }));
  const type = ["object", { x: ["list", ["object", {}]] }] as never;
  expect(between({ x: [a, b] }, { x: [b, a] }, type)).toMatchObject([{ at: "1 state a x(order)" }]);
  expect(between({ x: [a] }, { x: [] }, type)).toEqual([{ at: "1 state a x[r1]", official: "present" }]);
  expect(between({ x: { y: 1 } }, { x: {} })).toEqual([{ at: "1 state a x.y", official: 1 }]);
});

test("we may have a zero value where the official provider has null, but not the reverse", () => {
  expect(between({ a: null, b: null, c: null }, { a: 0, b: {}, c: "" })).toEqual([]);
  expect(between({ a: 0, b: {}, c: null }, { a: null, b: null, c: "x" })).toHaveLength(3);
});

test("only GUIDs that nobody gave are blanked", () => {
  const [given, made] = ["11111111-2222-3333-4444-555555555555", "aaaaaaaa-2222-3333-4444-555555555555"];
  expect(blankRandom([given, `id/${made}`], `tenant = "${given}"`)).toEqual([given, "id/<random>"]);
});

test("a difference that is not listed fails, and so does a listed one that is not there", () => {
  const found = between({ size: 1, key: "k1", lost: "k" }, { size: 2, key: "k2", lost: "" });
  expect(
    judge(found, { random: ["1 state a key", "1 state a lost"], differences: [{ at: "* tier", reason: "" }] }),
  ).toEqual([
    "1 state a size: official 1, holdfast 2",
    '1 state a lost: official "k", holdfast ""',
    "* tier: listed as a difference, but there is none",
  ]);
  expect(judge(found, { differences: [{ at: "1 state a *", reason: "" }] })).toEqual([]);
});
