// The packed package, installed in a new project.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { buildSync } from "esbuild";
import * as vite from "vite";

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

test("a bundle for Node runs away from the package", () => {
  const program = `
    import { readFileSync } from "node:fs";
    import { init, verifyConformance } from "conformance-verifier";
    init(readFileSync("node_modules/conformance-verifier/dist/verifier.wasm")).then(() => {
      console.log(verifyConformance("${good.root}", readFileSync("conformance.proof")).summary.entries);
    });`;
  writeFileSync(join(project, "program.js"), program);
  for (const [format, outfile] of [["cjs", "out/bundle.cjs"], ["esm", "out/bundle.mjs"]]) {
    buildSync({ absWorkingDir: project, entryPoints: ["program.js"], bundle: true, platform: "node", format, outfile });
    assert.equal(inProject("node", outfile), "20\n");
  }
});

test("a browser loads it", async (suite) => {
  const browser = await launch("chromium");
  suite.after(() => browser.close());
  const writeSite = (specifier) => {
    const script = `
      import { init, verifyConformance } from "${specifier}";
      const proof = fetch("/conformance.proof").then((response) => response.arrayBuffer());
      globalThis.entries = init().then(async () => verifyConformance("${good.root}", await proof).summary.entries);`;
    writeFileSync(join(project, "index.html"), `<script type="module">${script}</script>`);
  };
  const entriesFrom = async (server) => {
    const tab = await browser.newPage();
    try {
      await tab.goto(server.resolvedUrls.local[0]);
      return await tab.evaluate(() => globalThis.entries);
    } finally {
      await tab.close();
      await server.close();
    }
  };
  const [settings, local] = [{ root: project, logLevel: "error" }, { host: "127.0.0.1", port: 0 }];

  await suite.test("from Vite's dev server", async () => {
    writeSite("conformance-verifier");
    const server = await vite.createServer({ ...settings, server: local });
    assert.equal(await entriesFrom(await server.listen()), 20);
  });
  // This comes second, because `preview` puts the process in production mode.
  await suite.test("with no bundler", async () => {
    writeSite("/node_modules/conformance-verifier/dist/index.js");
    assert.equal(await entriesFrom(await vite.preview({ ...settings, preview: local, build: { outDir: "." } })), 20);
  });
});
