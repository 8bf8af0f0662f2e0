// The page as a user works it, in any browser.

import assert from "node:assert/strict";
import { join } from "node:path";

const ADDRESS = new URL("../verify.html", import.meta.url).href;

/** Runs steps on a new tab, which must make no request, open no dialog and log no error. */
export async function withPage(browser, name, steps) {
  const tab = await browser.newPage();
  const events = [];
  tab.on("request", (request) => /^(blob|file):/.test(request.url()) || events.push(request.url()));
  tab.on("dialog", (dialog) => events.push(dialog.message()) && dialog.dismiss());
  tab.on("console", (message) => events.push(message.text()));
  tab.on("pageerror", (error) => events.push(error.message));
  try {
    await tab.setViewport({ width: 1100, height: 800 });
    await tab.goto(ADDRESS);
    await steps(new Page(tab));
    assert.deepEqual(events, []);
  } finally {
    if (process.env.SCREENSHOTS) {
      await tab.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
    }
    await tab.close();
  }
}

class Page {
  constructor(tab) {
    this.tab = tab;
  }

  /** Pastes text over what a box holds. */
  fill(selector, text) {
    const paste = (input, text) => {
      input.value = text;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    };
    return this.tab.$eval(selector, paste, text);
  }

  async choose(selector, ...paths) {
    await (await this.tab.$(selector)).uploadFile(...paths);
  }

  drop(selector, bytes) {
    const drop = (target, base64) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], "dropped"));
      target.dispatchEvent(Object.assign(new Event("drop", { bubbles: true }), { dataTransfer }));
    };
    return this.tab.$eval(selector, drop, bytes.toString("base64"));
  }

  async give({ root, path }, earlier = {}) {
    await this.fill("#root", root);
    await this.fill("#old-root", earlier.root ?? "");
    await this.choose("#file", path);
    if (earlier.path) {
      await this.choose("#old-file", earlier.path);
    }
  }

  texts(selector) {
    return this.tab.$$eval(selector, (elements) => elements.map((element) => element.textContent));
  }

  /** Waits for an element to have this text. */
  async shows(selector, pattern) {
    const deadline = Date.now() + 60_000;
    while (!(await this.texts(selector)).some((text) => pattern.test(text))) {
      if (Date.now() > deadline) {
        assert.fail(`no ${selector} has ${pattern}, but: ${await this.texts("#verdict, #answer")}`);
      }
      await new Promise((resolve) => setTimeout(resolve, 30));
    }
  }

  async answers(key, pattern) {
    await this.fill("#key", key);
    await this.shows("#answer", pattern);
  }
}
