// The verifier's functions, the same in Node and in browsers.

import { listOf, rootOf, textOf } from "./arguments.js";
import { admit, join, settle } from "./files.js";
import * as wasm from "./generated/verifier.js";
import { call, callForJson } from "./module.js";
import type { Bytes, FileLimits, Root, Summary } from "./types.js";
import { BrokenError, Verified } from "./verified.js";

export { DEFAULT_LIMITS, limits, refusedSize } from "./files.js";
export { ConformanceError, type Source } from "./module.js";
export type * from "./types.js";
export { BrokenError, Verified };

type Check = (request: wasm.Request, read: (file: Bytes) => Uint8Array) => wasm.Release;

/** Runs one of the module's checks within the limits. It returns only a release that lists no breaks. */
function verify(root: Root, limits: FileLimits, check: Check): Verified {
  const { maxBytes, maxListed } = settle(limits);
  const request = call(() => new wasm.Request(...rootOf(root), maxListed));
  const release = call(() => check(request, (file: Bytes): Uint8Array => admit(file, maxBytes)));
  const breaks = call(() => release.breaks());
  if (breaks !== undefined) {
    throw new BrokenError(breaks, release);
  }
  return new Verified(release);
}

/**
 * Checks that `root` is the hash of a well-formed, strictly sorted manifest, and gives what the proof shows of it.
 * A stability proof is accepted for its later root, and the summary's `stability` is then `unchecked`.
 * @throws {ConformanceError}
 */
export function verifyConformance(root: Root, proof: Bytes, limits: FileLimits = {}): Verified {
  return verify(root, limits, (request, read) => request.verify_conformance(read(proof)));
}

/**
 * Checks that the release at `root` kept every enforced entry of the release at `oldRoot`.
 * It returns only if nothing broke.
 * @throws {BrokenError} if the proof holds and lists breaks.
 * @throws {ConformanceError}
 */
export function verifyStability(oldRoot: Root, root: Root, proof: Bytes, limits: FileLimits = {}): Verified {
  return verify(root, limits, (request, read) => request.verify_stability(...rootOf(oldRoot), read(proof)));
}

/**
 * `verifyStability` across several releases. The proofs are oldest first, each since the root of the one before.
 * The roots between need no trust. Lookups and the label are those of the last proof.
 * @throws {BrokenError} if the proofs hold and any of them lists breaks.
 * @throws {ConformanceError}
 */
export function verifyChain(oldRoot: Root, root: Root, proofs: readonly Bytes[], limits: FileLimits = {}): Verified {
  return verify(root, limits, (request, read) => {
    const [joined, lengths] = join(listOf(proofs).map(read));
    return request.verify_chain(...rootOf(oldRoot), joined, lengths);
  });
}

/**
 * Checks that a file from `manifest --export` is a well-formed manifest with this root. Nothing is undisclosed.
 * @throws {ConformanceError}
 */
export function verifyManifest(root: Root, manifest: Bytes, limits: FileLimits = {}): Verified {
  return verify(root, limits, (request, read) => request.verify_manifest(read(manifest)));
}

/**
 * Checks two exported manifests against their roots, and that the later kept every enforced entry of the earlier.
 * The releases may be any distance apart. It returns only if nothing broke.
 * @throws {BrokenError} if both manifests hold and an entry broke.
 * @throws {ConformanceError}
 */
export function compareManifests(
  oldRoot: Root,
  oldManifest: Bytes,
  root: Root,
  manifest: Bytes,
  limits: FileLimits = {},
): Verified {
  return verify(root, limits, (request, read) =>
    request.compare_manifests(...rootOf(oldRoot), read(oldManifest), read(manifest)),
  );
}

/**
 * `verifyConformance` for a proof, and `verifyManifest` for an exported manifest.
 * @throws {ConformanceError}
 */
export function verifyAny(root: Root, file: Bytes, limits: FileLimits = {}): Verified {
  return verify(root, limits, (request, read) => request.verify_any(read(file)));
}

/**
 * Reads what a proof claims, and checks none of it.
 * @throws {ConformanceError}
 */
export function inspect(proof: Bytes): Summary {
  return callForJson(() => wasm.inspect(admit(proof, Infinity)));
}

/** Spells out the control, direction-changing and invisible characters in a name or label. It does not escape HTML. */
export function escape(text: string): string {
  return call(() => wasm.escape(textOf(text)));
}
