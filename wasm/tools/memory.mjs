// Measures the module's memory on the costliest files that the default limits admit, and exits 1 over the target.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { prove, run, scratch, snapshots } from "./command.mjs";

const MOST_MEBIBYTES = 128;
const FINGERPRINT = `h${"07".repeat(32)}`;

/** @type {typeof import("../js/node.js")} */
const verifier = await import(new URL("../dist/node.js", import.meta.url).href);
const glue = await import(new URL("../dist/generated/verifier.js", import.meta.url).href);
const { max_proof_bytes, max_encoded_bytes } = verifier.limits();

/** The memory of a new instance after one check, which may fail. @type {(check: () => unknown) => number} */
function mebibytes(check) {
  glue.__wbg_reset_state();
  try {
    check();
  } catch (error) {
    if (!(error instanceof verifier.ConformanceError && error.refusal)) {
      throw error;
    }
  }
  return Math.ceil(glue.initSync().memory.buffer.byteLength / 2 ** 20);
}

/** @type {(count: number, keyAt: (at: number) => string) => string[]} */
const lines = (count, keyAt) => Array.from({ length: count }, (_, at) => `${keyAt(at)}  tier=gamma  ${FINGERPRINT}`);

function longestList() {
  const keyAt = (/** @type {number} */ at) => `${String(at).padStart(255, "n")} :: "${"s".repeat(255)}"`;
  const folder = snapshots("longest", lines(verifier.DEFAULT_LIMITS.maxListed, keyAt), "mechanism");
  const { root, bytes } = prove("longest", folder, "--disclose", "*", "--proof", "fast");
  return mebibytes(() => verifier.verifyAny(root, bytes));
}

/** Makes each length in a small proof endless in turn, with zeros up to the largest size after it. */
function endlessSequence() {
  const { root, bytes } = prove("small", snapshots("small", lines(1, () => "name")));
  const costs = [];
  for (let at = 12; at + 8 <= bytes.length; at += 1) {
    const length = bytes.readBigUInt64LE(at);
    // Lengths of one value are mostly of one type, so the first few stand for the rest.
    if (length > 0 && length < 256 && costs.filter((cost) => cost.length === length).length < 8) {
      const forged = Buffer.concat([bytes.subarray(0, at)], max_proof_bytes);
      forged.writeBigUInt64LE(1n << 30n, at);
      costs.push({ length, memory: mebibytes(() => verifier.verifyAny(root, forged)) });
    }
  }
  return Math.max(...costs.map(({ memory }) => memory));
}

/** @type {(count: number, keyAt: (at: number) => string) => number} */
function twoManifests(count, keyAt) {
  const path = join(scratch, `${count}.manifest`);
  const { root } = run("manifest", "--snapshots", snapshots(`${count}`, lines(count, keyAt)), "--export", path);
  const bytes = readFileSync(path);
  return mebibytes(() => verifier.compareManifests(root, bytes, root, bytes));
}

/** An entry with a four-byte name takes this much of a canonical manifest. */
const SHORTEST_ENTRY_BYTES = 39;
const mostEntries = Math.floor(max_encoded_bytes / SHORTEST_ENTRY_BYTES) - 1;
const results = {
  "the longest list of the longest keys": longestList(),
  "a forged proof of the largest size": endlessSequence(),
  "two manifests of 100,000 entries": twoManifests(100_000, (at) => `crate${at % 97}::module::Type${at}@v1`),
  "two manifests of the most entries": twoManifests(mostEntries, (at) => at.toString(36).padStart(4, "0")),
};
console.table(results);
if (Math.max(...Object.values(results)) > MOST_MEBIBYTES) {
  console.error(`the target is ${MOST_MEBIBYTES} MiB`);
  process.exitCode = 1;
}
