// The packed package, installed in a new project.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { checkout, scratch } from "../tools/command.mjs";
import { MOST_GZIPPED_BYTES, gzippedBytes } from "../tools/size.mjs";
import { launch } from "./browser.mjs";
import { stable } from "./releases.mjs";

const [good, source, project] = [stable(), join(checkout, "wasm"), join(scratch, "client")];
const inProject = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: "utf8" });

mkdirSync(project);
writeFileSync(join(project, "package.json"), '{ "type": "module" }');
const archive = inProject("npm", "pack", "--silent", source).trim();
inProject("npm", "install", "--offline", "--no-audit", "--no-fund", `./${archive}`);
copyFileSync(good.path, join(project, "conformance.proof"));

test("it has the version of the crates", () => {
  const { version } = JSON.parse(readFileSync(join(source, "package.json")));
  assert.equal(version, /^version = "(.*)"/m.exec(readFileSync(join(checkout, "Cargo.toml"), "utf8"))[1]);
});

test("it is small enough", () => {
  assert.ok(gzippedBytes() <= MOST_GZIPPED_BYTES, `${gzippedBytes()} bytes`);
});

test("the manual's example type-checks and runs in Node", () => {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(checkout, "docs/browser.md"), "utf8"));
  writeFileSync(join(project, "client.ts"), `${example}\n// @ts-expect-error\nconst wrong: number = release.summary.root;`);
  const types = ["--typeRoots", join(source, "node_modules/@types"), "--types", "node"];
  inProject(join(source, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", ...types, "client.ts");
  assert.equal(inProject("node", "client.js", good.oldRoot, good.root), "20 entries; pay::Card@v1 is delta\n");
});

test("a browser loads it with no bundler", async () => {
  const page = await (await launch()).newPage();
  writeFileSync(join(project, "index.html"), "");
  await page.route("**/*", (route) => route.fulfill({ path: join(project, new URL(route.request().url()).pathname) }));
  await page.goto("http://localhost/index.html");
  const entries = await page.evaluate(async (root) => {
    const { init, verifyConformance } = await import("/node_modules/conformance-verifier/dist/index.js");
    await init();
    return verifyConformance(root, await (await fetch("conformance.proof")).arrayBuffer()).summary.entries;
  }, good.root);
  assert.equal(entries, 20);
});
