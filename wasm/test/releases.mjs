// The releases that the tests check.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { verifyManifest } from "conformance-verifier";

import { checkout, prove, run, scratch, snapshots } from "../tools/command.mjs";

export const MARKUP = "<img src=x onerror=alert(1)></code><script>alert(2)</script>&amp;\u202e@v1";
export const NOT_FOUND_PAGE = Buffer.from("<!doctype html><title>404</title><h1>Not Found</h1>");
export const example = join(checkout, "fixtures/example");
export const line = (name, byte, tier = "gamma") => `${name}  tier=${tier}  h${byte.repeat(32)}`;
export const numbered = (count, byte) => Array.from({ length: count }, (_, at) => line(`shop::Type${at}@v1`, byte));

export const stable = () =>
  prove("stable", example, "--since-snapshots", `${example}-previous`, "--disclose", "pay::*", "--label", "shop v2");

export const breaking = () =>
  prove(
    "breaking",
    snapshots("later", [line(MARKUP, "02"), line("kept@v1", "03")]),
    ...["--since-snapshots", snapshots("earlier", [line(MARKUP, "01"), line("kept@v1", "03")])],
    ...["--hash", "hemera-0.3", "--since-hash", "hemera-0.4", "--disclose", "*", "--label", MARKUP],
  );

/** The exported manifest of these snapshot lines. */
export function exported(name, lines) {
  const [folder, path] = [snapshots(name, lines), join(scratch, `${name}.manifest`)];
  const { root } = run("manifest", "--snapshots", folder, "--export", path);
  return { folder, path, root, bytes: readFileSync(path) };
}

/** Four releases, each with a proof since the one before. Only the last breaks anything: 151 entries. */
export function history() {
  const kept = [line("pay::Card@v1", "01"), line("pay::Draft@v1", "02", "alpha")];
  const contents = [
    [...kept, ...numbered(151, "03")],
    [...kept, ...numbered(151, "03"), line("pay::Cash@v1", "04")],
    [...kept, ...numbered(151, "03"), line("pay::Cash@v1", "04", "delta")],
    [...kept, ...numbered(151, "05"), line("pay::Cash@v1", "04", "delta")],
  ];
  const releases = contents.map((lines, at) => exported(`v${at}`, lines));
  const proveStep = (at) =>
    prove(`v${at}`, releases[at].folder, "--since-snapshots", releases[at - 1].folder, "--proof", "fast");
  return releases.map((release, at) => ({ ...release, proof: at === 0 ? null : proveStep(at) }));
}

/** A manifest with two names that read alike: one ends in the byte ff, and one in the characters \xff. */
export function lookalikes() {
  const { bytes, root } = exported("lookalikes", [line("name\\xff", "01"), line("name~", "02")]);
  bytes[bytes.indexOf("name~") + 4] = 0xff;
  // No snapshot file can hold that byte, so the root comes from the refusal of the edited manifest.
  const { message } = thrownBy(() => verifyManifest(root, bytes));
  return { bytes, root: /h[0-9a-f]{64}/.exec(message)[0] };
}

export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error("nothing was thrown");
}

export function damaged(bytes, at = bytes.length >> 1) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 1;
  return copy;
}
