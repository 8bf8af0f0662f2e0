// What a browser downloads of the built package.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

export const MOST_GZIPPED_BYTES = 300_000;

/** The module and its one script, each gzipped alone. @returns {number} */
export function gzippedBytes() {
  const files = ["verifier.wasm", "index.js"].map((name) => readFileSync(new URL(`../dist/${name}`, import.meta.url)));
  return files.reduce((sum, file) => sum + gzipSync(file, { level: 9 }).length, 0);
}
