// The entry point for Node, which loads the module on import.
// The module is in the script, because a bundler moves the script away from the files beside it.

import base64 from "./generated/embedded.js";
import { type Source, loadNow } from "./module.js";

export * from "./api.js";

loadNow(Buffer.from(base64, "base64"));

/** There is nothing left to load. It is here so that one program runs in Node and in browsers. */
export async function init(_source?: Source): Promise<void> {}
