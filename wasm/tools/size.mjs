// What a browser downloads of the built package.

import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";

export const MOST_GZIPPED_BYTES = 300_000;

/** The module and the scripts that a built site loads, each gzipped alone. @returns {number} */
export function gzippedBytes() {
  const dist = new URL("../dist/", import.meta.url);
  const files = readdirSync(dist, { recursive: true, encoding: "utf8" });
  const names = files.filter((name) => /\.(js|wasm)$/.test(name) && !name.endsWith("embedded.js"));
  return names.reduce((sum, name) => sum + gzipSync(readFileSync(new URL(name, dist)), { level: 9 }).length, 0);
}
