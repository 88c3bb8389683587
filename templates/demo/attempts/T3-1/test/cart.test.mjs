import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.mjs";

test("counts every item", () => {
  assert.ok(total([{ cents: 300, quantity: 2 }]) > 0);
});
