// Makes proofs with the command, for the tests and the benchmark.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const checkout = fileURLToPath(new URL("../..", import.meta.url));
const command = process.env["CARGO_CONFORMANCE"] ?? join(checkout, "target/debug/cargo-conformance");

export const scratch = mkdtempSync(join(tmpdir(), "conformance-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/**
 * Runs the command, and gives its JSON.
 * @param {...string} args
 * @returns {any}
 */
export function run(...args) {
  return JSON.parse(execFileSync(command, [...args, "--json"], { encoding: "utf8", maxBuffer: Infinity }));
}

/**
 * Writes a folder with these lines as its one snapshot file.
 * @param {string} name
 * @param {string[]} lines
 * @param {"encoding" | "mechanism"} kind
 * @returns {string}
 */
export function snapshots(name, lines, kind = "encoding") {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, `${kind}.snap`), lines.join("\n"));
  return folder;
}

/**
 * @param {string} name
 * @param {string} folder
 * @param {...string} options
 * @returns {{ path: string, bytes: Buffer, root: string, oldRoot: string | undefined }}
 */
export function prove(name, folder, ...options) {
  const path = join(scratch, `${name}.proof`);
  const { root, since } = run("prove", "--snapshots", folder, "--output", path, ...options);
  return { path, bytes: readFileSync(path), root, oldRoot: since?.root };
}
