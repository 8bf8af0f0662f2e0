// Headless browsers, from the CHROMIUM and FIREFOX settings or the PATH. Neither can look up a host.

import { execFileSync } from "node:child_process";

import puppeteer from "puppeteer-core";

const NO_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const find = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

const OPTIONS = {
  chromium: () => ({
    executablePath: process.env.CHROMIUM ?? find("chromium"),
    pipe: true,
    args: ["--no-sandbox", "--disable-gpu", "--no-proxy-server", NO_HOSTS],
  }),
  firefox: () => ({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? find("firefox-esr"),
    extraPrefsFirefox: { "network.dns.disabled": true, "network.proxy.type": 0 },
  }),
};

export const BROWSERS = Object.keys(OPTIONS);
export const launch = (name) => puppeteer.launch({ ...OPTIONS[name](), timeout: 120_000 });
