// Verifies one proof ROUNDS times in a new process: node measure.mjs ROOT HASH FILE ROUNDS

import { readFileSync } from "node:fs";

/** The linker's default. The stack is at the start of memory, and grows down. */
const STACK_BYTES = 1 << 20;

const [digest = "", hash, file = "", rounds] = process.argv.slice(2);
/** @type {typeof import("../js/node.js")} */
const { verifyConformance } = await import(new URL("../dist/node.js", import.meta.url).href);
const { initSync } = await import(new URL("../dist/generated/verifier.js", import.meta.url).href);
const [proof, root] = [readFileSync(file), { digest, hash: /** @type {import("../js/types.js").Hash} */ (hash) }];

const times = Array.from({ length: Number(rounds) }, () => {
  const start = performance.now();
  verifyConformance(root, proof, { maxListed: Infinity }).free();
  return performance.now() - start;
});

/** @type {ArrayBuffer} */
const buffer = initSync().memory.buffer;
const untouched = new Uint8Array(buffer, 0, STACK_BYTES).findIndex((byte) => byte !== 0);
console.log(JSON.stringify({ times, memory: buffer.byteLength, stack: STACK_BYTES - untouched }));
