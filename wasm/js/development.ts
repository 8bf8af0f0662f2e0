// The entry point for development servers, which move a package's scripts away from its other files.

import base64 from "./generated/embedded.js";
import { type Source, load } from "./module.js";

export * from "./api.js";

function embeddedModule(): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(base64), (byte: string): number => byte.charCodeAt(0));
}

/** Loads the WebAssembly module, by default from the copy in this script. */
export function init(source?: Source): Promise<void> {
  return load(source ?? embeddedModule());
}
