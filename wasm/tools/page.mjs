// Builds verify.html: one file that holds the script, the style and the module, and works from disk.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";

/** @type {(name: string) => string} */
const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
/** @type {(text: string) => string} */
const allow = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const { outputFiles } = buildSync({
  entryPoints: [path("page/main.ts")],
  bundle: true,
  format: "esm",
  target: "es2022",
  define: { MODULE: JSON.stringify(readFileSync(path("dist/verifier.wasm"), "base64")) },
  absWorkingDir: path(""),
  write: false,
});
const script = outputFiles.map((file) => file.text).join("");
// A browser hashes the text with its line endings made LF.
const style = readFileSync(path("page/style.css"), "utf8").replaceAll("\r\n", "\n");

// The browser itself then forbids every request, any other script, and parsing a string as HTML.
const policy = [
  "default-src 'none'",
  `script-src ${allow(script)} 'wasm-unsafe-eval'`,
  `style-src ${allow(style)}`,
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

/** @type {Record<string, string>} */
const parts = { policy, script, style };
const template = readFileSync(path("page/index.html"), "utf8");
writeFileSync(path("verify.html"), template.replace(/\{\{(policy|script|style)\}\}/g, (_, name) => parts[name] ?? ""));
