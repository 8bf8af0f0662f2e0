// What a browser downloads of the built package.

import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";

export const MOST_GZIPPED_BYTES = 300_000;

/** The module and all the scripts, each gzipped alone. @returns {number} */
export function gzippedBytes() {
  const dist = new URL("../dist/", import.meta.url);
  const names = readdirSync(dist, { recursive: true, encoding: "utf8" }).filter((name) => /\.(js|wasm)$/.test(name));
  return names.reduce((sum, name) => sum + gzipSync(readFileSync(new URL(name, dist)), { level: 9 }).length, 0);
}
