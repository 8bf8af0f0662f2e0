// Headless Chromium, from the CHROMIUM setting or the PATH.

import { execFileSync } from "node:child_process";
import { after } from "node:test";

import { chromium } from "playwright-core";

export async function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  after(() => browser.close());
  return browser;
}
