import assert from "node:assert/strict";
import { test } from "node:test";
import { formatPrice } from "../src/price.mjs";

test("shows dollars and cents", () => {
  assert.equal(formatPrice(1250), "$12.50");
});

test("groups thousands", () => {
  assert.equal(formatPrice(123456), "$1,234.56");
});
