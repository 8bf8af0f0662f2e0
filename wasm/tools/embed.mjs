// Writes the module as a script, for the entry points that cannot count on a file beside them.

import { readFileSync, writeFileSync } from "node:fs";

const folder = new URL("../js/generated/", import.meta.url);
const base64 = readFileSync(new URL("verifier_bg.wasm", folder), "base64");
writeFileSync(new URL("embedded.js", folder), `export default "${base64}";\n`);
writeFileSync(new URL("embedded.d.ts", folder), "declare const base64: string;\nexport default base64;\n");
