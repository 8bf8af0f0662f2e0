// The releases that the tests check.

import { join } from "node:path";

import { checkout, prove, snapshots } from "../tools/command.mjs";

export const MARKUP = "<img src=x onerror=alert(1)></code><script>alert(2)</script>&amp;\u202e@v1";
export const example = join(checkout, "fixtures/example");
export const line = (name, byte, tier = "gamma") => `${name}  tier=${tier}  h${byte.repeat(32)}`;

export const stable = () =>
  prove("stable", example, "--since-snapshots", `${example}-previous`, "--disclose", "pay::*", "--label", "shop v2");

export const breaking = () =>
  prove(
    "breaking",
    snapshots("later", [line(MARKUP, "02"), line("kept@v1", "03")]),
    ...["--since-snapshots", snapshots("earlier", [line(MARKUP, "01"), line("kept@v1", "03")])],
    ...["--hash", "hemera-0.3", "--since-hash", "hemera-0.4", "--disclose", "*", "--label", MARKUP],
  );

export function damaged(bytes, at = bytes.length >> 1) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 1;
  return copy;
}
