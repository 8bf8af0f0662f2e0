// Every frozen proof, made on a 64-bit machine, gives on wasm32 the result that it gives natively.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { limits, verifyConformance, verifyStability } from "conformance-verifier";

import { checkout, run } from "../tools/command.mjs";
import { damaged } from "./releases.mjs";

const folder = join(checkout, "fixtures/proofs");
const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".proof"));
const rootOf = ({ root, hash }) => ({ digest: root, hash });

test("the current format has frozen proofs", () => {
  assert.ok(names.some((name) => name.startsWith(join(`${limits().format_version}`, "/"))));
});

for (const name of names) {
  test(name, () => {
    const [path, bytes] = [join(folder, name), readFileSync(join(folder, name))];
    const claim = run("inspect", path);
    const printed = run("verify", path, "--root", claim.root, "--hash", claim.hash);
    const { passed, requirements, source, unchecked_breaks, ...native } = printed;
    assert.deepEqual(verifyConformance(rootOf(claim), bytes).summary, native);
    assert.throws(() => verifyConformance(rootOf(claim), damaged(bytes)), { refusal: true });

    const stability = () => verifyStability(rootOf(claim.since ?? claim), rootOf(claim), bytes);
    if (claim.since === null) {
      assert.throws(stability, { code: "no-stability-claim" });
    } else if (claim.broken.length > 0) {
      assert.throws(stability, { code: "broken", entries: claim.broken });
    } else {
      assert.equal(stability().summary.stability, "kept");
    }
  });
}
