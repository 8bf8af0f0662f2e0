// What a client asks across releases, its limits, and its mistakes.

import assert from "node:assert/strict";
import test from "node:test";

import * as verifier from "conformance-verifier";

import { NOT_FOUND_PAGE, damaged, exported, history, lookalikes, numbered, thrownBy } from "./releases.mjs";

const { compareManifests, verifyAny, verifyChain, verifyManifest, verifyStability } = verifier;
const [v0, v1, v2, v3] = history();
const fails = (action, code, refusal, message = /./) => assert.throws(action, { code, refusal, message });
const compare = (old, later, limits) => compareManifests(old.root, old.bytes, later.root, later.bytes, limits);
const chain = (old, ...steps) => verifyChain(old.root, steps.at(-1).root, steps.map(({ proof }) => proof.bytes));

test("two manifests establish a break", () => {
  assert.equal(compare(v0, v2).summary.stability, "kept");
  const { established, entries, release, message } = thrownBy(() => compare(v0, v3));
  assert.deepEqual([established, entries.length, release.source], [true, 151, "manifest"]);
  assert.match(message, /broke 151/);
  release.requireKept(["pay::*", "pay::Card@v1"]);
  fails(() => release.requireKept(["pay::*", "shop::Type7@v1"]), "broken", true, /Type7/);
  fails(() => release.requireKept(["pay::Draft@v1"]), "not-enforced", true);
  fails(() => release.requireKept("pay::*"), "bad-argument", false);
  fails(() => compare({ ...v0, root: v1.root }, v2), "wrong-root", true, /earlier manifest/);
  fails(() => verifyManifest(v3.root, v3.bytes).requireUnbroken(["pay::*"]), "stability-unchecked", false);
});

test("a chain of proofs only fails to show that an entry was kept", () => {
  assert.equal(chain(v0, v1, v2).summary.stability, "kept");
  const { established, entries, release, message } = thrownBy(() => chain(v0, v1, v2, v3));
  assert.deepEqual([established, release.source], [false, "proof"]);
  assert.deepEqual(entries, thrownBy(() => compare(v0, v3)).entries);
  assert.match(message, /not shown to be kept/);
  release.requireUnbroken(["pay::Card@v1"]);
  fails(() => release.requireUnbroken(["shop::*"]), "not-shown-kept", false);
  fails(() => release.requireKept(["pay::Crad@v1"]), "undisclosed", false);
  fails(() => chain(v0, v1, v3), "gap", false);
  fails(() => verifyChain(v0.root, v1.root, []), "no-stability-claim", false);
  fails(() => verifyChain(v0.root, v1.root, v1.proof.bytes), "bad-argument", false);
  fails(() => verifyStability(v0.root, v2.root, v2.proof.bytes), "wrong-root", false, new RegExp(v1.root));
});

test("a client sets its own limits", () => {
  const check = (limits) => verifyAny(v3.root, v3.proof.bytes, limits);
  const size = v3.proof.bytes.length;
  assert.equal(check({ maxBytes: size, maxListed: 151 }).summary.verified, true);
  fails(() => check({ maxListed: 150 }), "over-limit", false, /151 listed/);
  fails(() => check({ maxBytes: size - 1 }), "over-limit", false, new RegExp(`${size} bytes`));
  fails(() => compare(v2, v0, { maxBytes: v0.bytes.length }), "over-limit", false);
  for (const limits of [null, 7, { max_listed: 1 }, { maxBytes: NaN }, { maxListed: -1 }, { maxListed: "9" }]) {
    fails(() => check(limits), "bad-argument", false);
  }
});

test("a huge file gets its true size, unless its format is newer", () => {
  const huge = Buffer.concat([v1.proof.bytes], 30_000_000);
  fails(() => verifyAny(v1.root, huge), "too-large", true, /30000000 bytes/);
  huge[8] = 99;
  fails(() => verifyAny(v1.root, huge), "newer-format", false);
});

test("a mistyped key is an error that shows the three forms", () => {
  const release = compare(v0, v1);
  const line = `pay::Card@v1  tier=gamma  h${"01".repeat(32)}`;
  for (const key of [line, "pay::charge@v1 :: declined", "pay::charge@v1 :: “declined”", "pay::*@v1"]) {
    const asks = ["lookup", "query", "known", "requireAbsent"].map((method) => () => release[method](key));
    for (const ask of [...asks, () => release.requireKept([key])]) {
      fails(ask, "bad-argument", false, /NAME, NAME :: "SCENARIO" or PREFIX\*/);
    }
  }
});

test("the byte ff differs from the characters \\xff", () => {
  const { root, bytes } = lookalikes();
  const release = verifyManifest(root, bytes);
  const [characters, byte] = release.summary.disclosed;
  assert.deepEqual([characters.key_bytes, byte.key_bytes.at(-1)], [undefined, 0xff]);
  assert.deepEqual([release.lookup(characters).found, release.require(byte)], [characters, byte]);
});

test("16,000 keys are each answered", () => {
  const many = exported("many", numbered(16_000, "07"));
  const release = compare(many, many);
  const names = release.summary.disclosed.map(({ name }) => name);
  release.requireKept(names);
  names.forEach((name) => fails(() => release.requireAbsent(name), "present", true));
});

test("a mangled download is explained in plain words", () => {
  const { bytes } = v1.proof;
  const converted = Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  const causes = [[converted, /line endings/], [damaged(bytes), /damaged.*download/], [NOT_FOUND_PAGE, /web page/]];
  for (const [file, message] of causes) {
    assert.throws(() => verifyAny(v1.root, file), { refusal: true, message });
  }
});
