// The entry point for browsers, workers and bundlers.

import { type Source, load } from "./module.js";

export * from "./api.js";

/** Loads the WebAssembly module, by default from beside this file. Browsers need it once; Node does not. */
export function init(source?: Source): Promise<void> {
  return load(source ?? new URL("./verifier.wasm", import.meta.url));
}
