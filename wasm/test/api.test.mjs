import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { runInNewContext } from "node:vm";

import * as verifier from "conformance-verifier";

import { call } from "../dist/module.js";
import { run, scratch } from "../tools/command.mjs";
import { MARKUP, breaking, damaged, example, stable } from "./releases.mjs";

const { BrokenError, verifyAny, verifyConformance, verifyManifest, verifyStability } = verifier;
const [good, broken] = [stable(), breaking()];
const fails = (action, code, refusal) => assert.throws(action, { name: "ConformanceError", code, refusal });

test("a summary is what the command prints", () => {
  const { passed, requirements, source, unchecked_breaks, ...printed } = run("verify", good.path, "--root", good.root);
  assert.deepEqual(verifyConformance(good.root, good.bytes).summary, printed);
  assert.equal(printed.stability, "unchecked");
  assert.equal(verifier.inspect(good.bytes).verified, false);
  assert.equal(verifier.limits().security_bits, printed.security_bits);
});

test("roots and files may be text, bytes, buffers or views, from any realm", () => {
  const digest = Buffer.from(good.root.slice(1), "hex");
  const view = Buffer.concat([digest, good.bytes, digest]).subarray(32, -32);
  const foreign = runInNewContext("new Uint8Array(bytes).buffer", { bytes: good.bytes });
  for (const [root, file] of [[` ${good.root}\n`, view], [digest, foreign], [{ digest, hash: "hemera-0.4" }, view]]) {
    assert.equal(verifyConformance(root, file).summary.root, good.root);
  }
  for (const root of [undefined, null, 7, "h12", digest.subarray(1), { digest }, { digest, hash: "sha" }]) {
    fails(() => verifyConformance(root, good.bytes), "bad-argument", false);
  }
  fails(() => verifyConformance(good.root, good.path), "bad-argument", false);
});

test("lookups say present, absent or undisclosed", () => {
  const release = verifyStability(good.oldRoot, good.root, good.bytes);
  const { found: card } = release.lookup("pay::Card@v1");
  assert.equal(card.tier, "delta");
  assert.deepEqual(release.lookup(card), { status: "present", found: card });
  assert.deepEqual(release.lookup('pay::charge@v1 :: "lost"'), { status: "absent" });
  assert.deepEqual(release.query("wire::*"), { status: "undisclosed" });
  assert.equal(release.query("pay::*").found.length, 5);
  assert.equal(release.count("mechanism", "delta"), 3);

  assert.deepEqual(release.require(`pay::Card@v1 tier=gamma ${card.fingerprint}`), card);
  assert.throws(() => release.require({ ...card, tier: "epsilon" }), { code: "lower-tier", entry: card });
  fails(() => release.require({ ...card, fingerprint: good.root }), "changed", true);
  fails(() => release.require(`pay::Cash@v1 tier=gamma ${good.root}`), "absent", true);
  fails(() => release.require(), "bad-argument", false);
  release.requireAbsent("pay::Cash@v1");
  fails(() => release.requireAbsent("pay::*"), "present", true);
  fails(() => release.requireAbsent("wire::*"), "undisclosed", false);
  release.requireLabel("shop v2");
  fails(() => release.requireLabel("shop v3"), "wrong-label", true);
});

test("a break is thrown, and the caller chooses each hash", () => {
  const root = { digest: broken.root, hash: "hemera-0.3" };
  assert.throws(
    () => verifyStability(broken.oldRoot, root, broken.bytes),
    (error) => {
      assert.deepEqual(error.entries.map(({ name }) => name), [MARKUP]);
      return error instanceof BrokenError && error.refusal && error.release.summary.entries === 2;
    },
  );
  fails(() => verifyStability(broken.oldRoot, broken.root, broken.bytes), "wrong-hash", false);
  fails(() => verifyStability(good.oldRoot, root, broken.bytes), "wrong-root", false);
});

test("an exported manifest answers every lookup", () => {
  const path = join(scratch, "export");
  run("manifest", "--snapshots", example, "--export", path);
  const bytes = readFileSync(path);
  assert.equal(verifyManifest(good.root, bytes).query("wire::*").found.length, 4);
  assert.equal(verifyAny(good.root, bytes).summary.security_bits, null);
  fails(() => verifyManifest(good.root, damaged(bytes, bytes.length - 1)), "wrong-root", true);
  fails(() => verifyConformance(good.root, bytes), "not-a-proof", true);
});

test("damage anywhere is an error and never a trap", () => {
  const { bytes, root } = good;
  const files = [Buffer.alloc(0), Buffer.concat([bytes, Buffer.alloc(1)]), Buffer.concat([bytes], 1 << 26)];
  for (let at = 0; at < bytes.length; at += 1 + (at >> 4)) {
    files.push(damaged(bytes, at), bytes.subarray(0, at), Buffer.from(bytes).fill(0xff, at, Math.min(at + 8, bytes.length)));
  }
  for (const file of files) {
    assert.throws(() => verifyConformance(root, file), (error) => error.refusal || error.code === "newer-format");
  }
});

test("after a trap the next call gets a new instance", () => {
  const earlier = verifyConformance(good.root, good.bytes);
  const trap = () => {
    throw new WebAssembly.RuntimeError("unreachable");
  };
  fails(() => call(trap), "crashed", false);
  assert.equal(verifyConformance(good.root, good.bytes).summary.verified, true);
  assert.throws(() => earlier.query("pay::*"), /previous Wasm instance/);
});
