// Measures the built package against its targets, and exits 1 if it misses one.
// CARGO_CONFORMANCE names the command that makes the proofs; a release build saves minutes.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";

import { checkout, prove, snapshots } from "./command.mjs";
import { MOST_GZIPPED_BYTES, gzippedBytes } from "./size.mjs";

const MOST_TIMES_NATIVE = 4;
const ROUNDS = "60";

/** @type {(program: string, ...args: string[]) => string} */
const output = (program, ...args) => execFileSync(program, args, { cwd: checkout, encoding: "utf8" });
/** The fastest round, which other work on the machine disturbs least. @type {(times: number[]) => number} */
const warm = (times) => Math.min(...times);
/** @type {(value: number) => number} */
const rounded = (value) => Number(value.toFixed(1));

/** @type {(count: number, seed: string) => string} */
function release(count, seed) {
  const lines = Array.from({ length: count }, (_, at) => {
    const fingerprint = createHash("sha256").update(`${at < 10_000 ? seed : ""}${at}`).digest("hex");
    return `crate${at % 97}::module::Type${at}@v1  tier=gamma  h${fingerprint}`;
  });
  return snapshots(`${seed}${count}`, lines);
}

const [small, medium, large] = [release(150, "new"), release(10_000, "new"), release(100_000, "new")];
const longest = Array.from({ length: 16_384 }, (_, at) => {
  return `${String(at).padStart(255, "n")} :: "${"s".repeat(255)}"  tier=gamma  h${"07".repeat(32)}`;
});
/** @type {[name: string, hash: string, folder: string, ...options: string[]][]} */
const cases = [
  ["150 entries", "hemera-0.4", small],
  ["150 entries, 0.3", "hemera-0.3", small],
  ["10,000 entries", "hemera-0.4", medium],
  ["100,000 entries", "hemera-0.4", large],
  ["10,000, all listed as broken", "hemera-0.4", medium, "--since-snapshots", release(10_000, "old")],
  ["16,384 longest keys, all disclosed", "hemera-0.4", snapshots("longest", longest, "mechanism"), "--disclose", "*"],
];

const NATIVE = ["run", "--quiet", "--release", "--package", "conformance-wasm", "--example", "native", "--"];
const rows = cases.map(([name, hash, folder, ...options], index) => {
  const { root, path } = prove(`case${index}`, folder, "--hash", hash, ...options);
  const args = [root, hash, path, ROUNDS];
  const native = warm(output("cargo", ...NATIVE, ...args).trim().split("\n").map(Number));
  /** @type {{ times: number[], memory: number, stack: number }} */
  const { times, memory, stack } = JSON.parse(
    output(process.execPath, fileURLToPath(new URL("measure.mjs", import.meta.url)), ...args),
  );
  return {
    case: name,
    "native ms": rounded(native),
    "first ms": rounded(times[0] ?? NaN),
    "warm ms": rounded(warm(times)),
    ratio: rounded(warm(times) / native),
    "memory MiB": rounded(memory / 2 ** 20),
    "stack KiB": Math.ceil(stack / 1024),
  };
});

console.table(rows);
console.log(`${gzippedBytes()} bytes gzipped`);
if (gzippedBytes() > MOST_GZIPPED_BYTES || !rows.every(({ ratio }) => ratio <= MOST_TIMES_NATIVE)) {
  console.error(`the targets are ${MOST_GZIPPED_BYTES} bytes and a ratio of ${MOST_TIMES_NATIVE}`);
  process.exitCode = 1;
}
