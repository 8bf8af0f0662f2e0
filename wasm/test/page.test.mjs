import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { run, scratch, snapshots } from "../tools/command.mjs";
import { launch } from "./browser.mjs";
import { MARKUP, breaking, damaged, line, stable } from "./releases.mjs";

const address = new URL("../verify.html", import.meta.url).href;
const [good, broken, browser] = [stable(), breaking(), await launch()];

/** Runs steps on the page, which must make no request, open no dialog and log no error. */
function onPage(name, steps) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1000, height: 700 } });
    const events = [];
    page.on("request", (request) => events.push(request.url()));
    page.on("dialog", (dialog) => events.push(dialog.message()) && dialog.dismiss());
    page.on("console", (message) => events.push(message.text()));
    page.on("pageerror", (error) => events.push(error.message));
    await page.goto(address);
    await steps(page);
    if (process.env.SCREENSHOTS) {
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
    }
    assert.deepEqual(events, [address]);
  });
}

const shows = (page, tone, words) => page.locator(`#verdict.${tone}`, { hasText: words }).waitFor();
const cells = (page, selector) => page.locator(`${selector} td`).allTextContents();

async function drop(page, bytes) {
  const dataTransfer = await page.evaluateHandle((base64) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], "dropped.proof"));
    return transfer;
  }, bytes.toString("base64"));
  await page.dispatchEvent("#drop", "drop", { dataTransfer });
}

onPage("a good proof", async (page) => {
  await drop(page, good.bytes);
  await shows(page, "waiting", "Give a root.");
  assert.equal(await page.textContent("#details"), "");
  await page.fill("#root", good.root);
  await shows(page, "yes", "Stability was not checked");
  await page.fill("#old-root", good.oldRoot);
  await shows(page, "yes", "every enforced entry was kept");
  assert.deepEqual(await cells(page, "#tiers tfoot"), ["all", "1", "1", "8", "6", "4"]);
  assert.ok((await cells(page, "#disclosed")).includes("pay::Card@v1"));
  for (const [key, answer] of [["wire::*", /Undisclosed/], ["pay::Cash@v1", /Absent/], ["pay::R*", /pay::Refund/]]) {
    await page.fill("#lookup input", key);
    assert.match(await page.textContent("#lookup"), answer);
  }
});

onPage("a damaged proof", async (page) => {
  await page.fill("#root", good.root);
  await page.setInputFiles("#file", good.path);
  await shows(page, "yes", "Verified");
  await page.fill("#root", good.root.slice(0, 20));
  await shows(page, "unsure", "64");
  await page.fill("#root", good.oldRoot);
  await shows(page, "no", `not ${good.oldRoot}`);
  await drop(page, damaged(good.bytes));
  await page.fill("#root", good.root);
  await shows(page, "no", "Refused");
  assert.equal(await page.textContent("#details"), "");
});

onPage("names full of markup", async (page) => {
  await page.setInputFiles("#file", broken.path);
  await page.fill("#root", broken.root);
  await shows(page, "unsure", "hemera-0.3");
  await page.fill("#root", `Conformance-Root: ${broken.root} hemera-0.3`);
  await page.fill("#old-root", broken.oldRoot);
  await shows(page, "no", "Not stable");
  const shown = MARKUP.replace("\u202e", "\\u{202e}");
  assert.deepEqual(await cells(page, "#broken"), [shown, "", "gamma", `h${"01".repeat(32)}`]);
  assert.equal((await cells(page, "#disclosed"))[0], shown);
  assert.equal(await page.textContent("#release dd:last-child"), shown);
  assert.equal(await page.locator("main img, main script").count(), 0);
});

onPage("a long exported manifest", async (page) => {
  const [lines, path] = [Array.from({ length: 250 }, (_, at) => line(`type${at}`, "07")), join(scratch, "export")];
  await page.fill("#root", run("manifest", "--snapshots", snapshots("long", lines), "--export", path).root);
  await drop(page, readFileSync(path));
  await page.click("text=Show more (50 left)");
  assert.equal(await page.locator("#disclosed tbody tr").count(), 250);
});
