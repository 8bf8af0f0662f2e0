// Plays the four releases of cli/tests/tags/story.rs through the JavaScript API.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { BrokenError, compareManifests, verifyChain, verifyManifest, verifyStability } from "conformance-verifier";

const folder = process.env.CONFORMANCE_STORY;
assert.ok(
  folder && existsSync(join(folder, "expected.json")),
  "set CONFORMANCE_STORY to an absolute path, and fill it with: cargo test -p cargo-conformance --test tags story",
);

const read = (name) => readFileSync(join(folder, name));
const { releases, lookups, pairs } = JSON.parse(read("expected.json"));
const root = (tag) => releases.find((release) => release.tag === tag).root;
const manifest = (tag) => read(`${tag}.manifest`);
const proof = (tag) => read(`${tag}.proof`);

/** The names that a check of stability gives as not kept. */
function breaks(check) {
  try {
    check();
    return [];
  } catch (error) {
    assert.ok(error instanceof BrokenError, error);
    return error.entries.map((entry) => entry.name).sort();
  }
}

test("a manifest answers for any key", () => {
  assert.ok(lookups.some(({ met }) => met) && lookups.some(({ met }) => !met));
  for (const { tag, option, value, met } of lookups) {
    const release = verifyManifest(root(tag), manifest(tag));
    const ask = () => (option === "expect" ? release.require(value) : release.requireAbsent(value));
    if (met) {
      ask();
    } else {
      assert.throws(ask, { name: "ConformanceError", refusal: true }, `${tag}: ${option} ${value}`);
    }
  }
});

test("manifests, a proof and a chain of proofs answer for every pair of releases", () => {
  assert.equal(pairs.length, 16);
  for (const { old, new: later, broken, chain, chain_passes } of pairs) {
    const [from, to, pair] = [root(old), root(later), `${later} since ${old}`];
    assert.deepEqual(breaks(() => compareManifests(from, manifest(old), to, manifest(later))), broken, pair);
    if (chain.length === 1) {
      assert.deepEqual(breaks(() => verifyStability(from, to, proof(later))), broken, pair);
    }
    if (chain.length > 0) {
      assert.equal(breaks(() => verifyChain(from, to, chain.map(proof))).length === 0, chain_passes, pair);
    }
  }
});
