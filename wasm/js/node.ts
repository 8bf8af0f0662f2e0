// The entry point for Node, which loads the module on import.

import { readFileSync } from "node:fs";

import { type Source, loadNow } from "./module.js";

export * from "./api.js";

loadNow(readFileSync(new URL("./verifier.wasm", import.meta.url)));

/** There is nothing left to load. It is here so that one program runs in Node and in browsers. */
export async function init(_source?: Source): Promise<void> {}
