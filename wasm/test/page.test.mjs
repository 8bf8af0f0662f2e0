import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { DEFAULT_LIMITS } from "conformance-verifier";

import { prove, scratch, snapshots } from "../tools/command.mjs";
import { BROWSERS, launch } from "./browser.mjs";
import { withPage } from "./page.mjs";
import * as releases from "./releases.mjs";

const { MARKUP, damaged, exported, line, numbered } = releases;
const [good, broken, [v0, v1, v2, v3]] = [releases.stable(), releases.breaking(), releases.history()];
const lookalikes = releases.lookalikes();
const large = exported("large", numbered(100_000, "07"));
const manyListed = numbered(DEFAULT_LIMITS.maxListed + 1, "07");
const overLimit = prove("many", snapshots("many", manyListed), "--disclose", "*", "--proof", "fast");

const cases = {
  async "an empty page explains itself"(page) {
    await page.shows("#verdict.waiting", /Give a root and a file/);
    await page.shows("#about", /signed tag.*downloads.*enforced/s);
    const labels = await page.tab.$$eval("input, select", (all) => all.map((control) => control.labels.length));
    assert.deepEqual(new Set(labels), new Set([1]));
  },

  async "each verdict has its own heading and look"(page) {
    const colours = new Set();
    const shows = async (tone, words) => {
      await page.shows(`#verdict.${tone}`, words);
      colours.add(await page.tab.$eval("#verdict strong", (heading) => getComputedStyle(heading).color));
    };
    await page.give(v3.proof);
    await shows("root-only", new RegExp(`^Only the root.*151 breaks since ${v2.root}`));
    await page.fill("#old-root", v2.root);
    await shows("no", /^Not shown to be kept/);
    await page.fill("#old-root", v0.root);
    await shows("unsure", new RegExp(`starts from the earlier root ${v2.root}`));
    await page.give(v3, { root: v0.root });
    await shows("unsure", /^Could not tell.*Add the earlier release's manifest/);
    await page.drop("#earlier .drop", v0.bytes);
    await shows("no", /^Something broke.*151/);
    await page.answers("shop::Type7@v1", /^It broke.*Present/);
    await page.give(v2, v0);
    await shows("yes", /^Nothing broke/);
    assert.equal(colours.size, 4);
  },

  async "a chain of proofs may be chosen in any order"(page) {
    await page.fill("#root", v2.root);
    await page.choose("#file", v2.proof.path, v1.proof.path);
    await page.shows("#verdict.unsure", /with its earlier root/);
    await page.fill("#old-root", v0.root);
    await page.shows("#verdict.yes", /Nothing broke/);
    await page.tab.click("#chosen button");
    await page.shows("#verdict.waiting", /Give a file/);
  },

  async "the same path is read again"(page) {
    const path = join(scratch, "download.proof");
    copyFileSync(good.path, path);
    await page.give({ root: good.root, path }, { root: good.oldRoot });
    await page.shows("#verdict.yes", /Nothing broke/);
    // A real dialog reports a change only if the control holds another path.
    assert.equal(await page.tab.$eval("#file", (input) => input.value), "");
    writeFileSync(path, damaged(good.bytes));
    await page.choose("#file", path);
    await page.shows("#verdict.no", /^Refused.*download it again/);
    assert.deepEqual(await page.texts("#details"), [""]);
  },

  async "lookups"(page) {
    await page.give(good);
    await page.shows("#tiers tbody tr", /^epsilon\d\d4$/);
    await page.answers("pay::Card@v1", /^Present.*no others/);
    const [name, , tier, fingerprint] = await page.texts("#matches td");
    await page.answers(`${name}  tier=${tier}  ${fingerprint}`, /^It matches/);
    await page.answers(`${name}  tier=epsilon  ${fingerprint}`, /^The tier is lower/);
    await page.answers(line(name, "00"), /^The fingerprint differs/);
    const mechanisms = readFileSync(join(releases.example, "mechanism.snap"), "utf8");
    await page.answers(/^pay::.*/m.exec(mechanisms)[0], /^It matches/);
    await page.answers("wire::*", /^Undisclosed/);
    const lastDisclosed = (await page.texts("#disclosed td:first-child")).at(-1);
    await page.answers(lastDisclosed, /^Present.*may be more/);
    for (const typo of ["pay::charge@v1 :: declined", "pay::charge@v1 :: “declined”", "pay::*@v1"]) {
      await page.answers(typo, /^Could not tell.*NAME, NAME :: "SCENARIO" or PREFIX\*/);
    }
    await page.answers("pay::Crad@v1", /^Absent/);
    assert.equal((await page.texts("#matches td"))[0], "pay::Card@v1");
  },

  async "names full of markup"(page) {
    await page.give(broken, { root: broken.oldRoot });
    await page.shows("#verdict.unsure", /hemera-0\.3/);
    await page.fill("#root", `Conformance-Root: ${broken.root} hemera-0.3`);
    await page.shows("#verdict.no", /Not shown to be kept/);
    await page.answers("<img*", /may have broken.*<img src/);
    await page.answers(line(MARKUP, "01"), /may have broken.*The fingerprint differs/);
    const shown = MARKUP.replace("\u202e", "\\u{202e}");
    assert.deepEqual(await page.texts("#broken td"), [shown, "", "gamma", `h${"01".repeat(32)}`]);
    assert.equal((await page.texts("#disclosed td"))[0], shown);
    assert.deepEqual(await page.texts("#release dd:last-child"), [shown]);
    assert.deepEqual(await page.texts("main img, main script"), []);
  },

  async "a name that is not UTF-8 is marked"(page) {
    const { root, bytes } = lookalikes;
    await page.fill("#root", root);
    await page.drop("h1", bytes);
    await page.shows("#verdict.root-only", /Only the root/);
    assert.deepEqual(await page.texts("#disclosed td:first-child"), ["name\\xff", "name\\xff (not UTF-8)"]);
  },

  async "a line's hash does not outlive the line"(page) {
    const hash = () => page.tab.$eval("#hash", (menu) => menu.value);
    for (const next of [good.root, `Conformance-Root: ${good.root}`]) {
      await page.fill("#root", `Conformance-Root: ${broken.root} hemera-0.3`);
      assert.equal(await hash(), "hemera-0.3");
      await page.fill("#root", next);
      assert.equal(await hash(), "hemera-0.4");
    }
  },

  async "mistakes get a way out"(page) {
    await page.give({ root: good.oldRoot, path: good.path }, { root: good.root });
    await page.shows("#verdict.no", /swapped/);
    await page.give({ root: v0.root, path: v1.path }, { root: v1.root, path: v0.path });
    await page.shows("#verdict.no", /swapped/);
    await page.drop("h1", releases.NOT_FOUND_PAGE);
    await page.shows("#verdict.no", /web page/);
    const path = join(scratch, "huge");
    writeFileSync(path, Buffer.alloc(30_000_000));
    await page.choose("#file", path);
    await page.shows("#verdict.no", /has 30,000,000/);
  },

  async "a proof over the limit is checked only on request"(page) {
    await page.give(overLimit);
    await page.shows("#verdict.unsure", /listed entries/);
    await page.tab.click("#lift-limits");
    await page.shows("#verdict.root-only", /Only the root/);
  },

  async "a phone with 151 breaks"(page) {
    await page.tab.setViewport({ width: 390, height: 844 });
    await page.give(v2, v0);
    await page.shows("#verdict.yes", /Nothing broke/);
    await page.answers("shop::Type7@v1", /^Present/);
    await page.give(v3);
    await page.fill("#old-root", v0.root);
    await page.shows("#answer[role=status]", /^It broke/);
    const [lookup, breaks] = await page.texts("h2");
    assert.deepEqual([lookup, breaks], ["Look up a key or a snapshot line", "Broken (151)"]);
    const rightEdge = (all) => Math.max(...all.map((element) => element.getBoundingClientRect().right));
    assert.ok((await page.tab.$$eval("td, dd, code", rightEdge)) <= 390);
    await page.tab.click("#broken button");
    await page.shows("#broken button", /51 left/);
    assert.equal((await page.texts("#broken tbody tr")).length, 100);
  },

  async "100,000 entries are checked off the page's thread"(page) {
    await page.tab.evaluate(() => delete globalThis.WebAssembly);
    await page.give(large);
    await page.shows("#disclosed button", /99,950 left/);
    await page.answers("shop::*", /100,000 entries match/);
    assert.equal((await page.texts("#matches tbody tr")).length, 50);
  },
};

for (const name of BROWSERS) {
  test(name, async (suite) => {
    const browser = await launch(name);
    suite.after(() => browser.close());
    for (const [title, steps] of Object.entries(cases)) {
      await suite.test(title, () => withPage(browser, `${name} ${title}`, steps));
    }
  });
}
