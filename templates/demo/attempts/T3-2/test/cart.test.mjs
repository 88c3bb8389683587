import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.mjs";

test("counts every item", () => {
  assert.equal(total([{ cents: 300, quantity: 2 }]), 600);
});

test("takes a discount off", () => {
  assert.equal(total([{ cents: 500, quantity: 2 }], 10), 900);
});
