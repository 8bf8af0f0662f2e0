// Builds verify.html: one file that holds the script, its worker, the style and the module, and works from disk.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";

/** @type {(name: string) => string} */
const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
/** @type {(text: string) => string} */
const allow = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/**
 * @param {string} entry
 * @param {Record<string, string | number>} constants
 * @returns {string}
 */
function bundle(entry, constants = {}) {
  const literals = Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]);
  const { outputFiles } = buildSync({
    entryPoints: [path(entry)],
    bundle: true,
    target: "es2022",
    define: Object.fromEntries(literals),
    absWorkingDir: path(""),
    write: false,
  });
  return outputFiles.map((file) => file.text).join("");
}

/** @type {typeof import("../js/node.js")} */
const { refusedSize } = await import(new URL("../dist/node.js", import.meta.url).href);
const script = bundle("page/main.ts", { WORKER_SCRIPT: bundle("page/worker/main.ts"), REFUSED_SIZE: refusedSize() });
// A browser hashes the text with its line endings made LF.
const style = readFileSync(path("page/style.css"), "utf8").replaceAll("\r\n", "\n");

// The browser itself then forbids every request, any other script, and parsing a string as HTML.
const policy = [
  "default-src 'none'",
  `script-src ${allow(script)} 'wasm-unsafe-eval'`,
  "worker-src blob:",
  `style-src ${allow(style)}`,
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types worker",
].join("; ");

/** @type {Record<string, string>} */
const parts = { policy, script, style };
const template = readFileSync(path("page/index.html"), "utf8");
writeFileSync(path("verify.html"), template.replace(/\{\{(policy|script|style)\}\}/g, (_, name) => parts[name] ?? ""));
