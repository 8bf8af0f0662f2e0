// The verifier's functions, the same in Node and in browsers.

import { bytesOf, rootOf, textOf } from "./arguments.js";
import * as wasm from "./generated/verifier.js";
import { call, callForJson } from "./module.js";
import type { Bytes, Limits, Root, Summary } from "./types.js";
import { BrokenError, Verified } from "./verified.js";

export { ConformanceError, type Source } from "./module.js";
export type * from "./types.js";
export { BrokenError, Verified };

/** The format version, the security level and the limits on files. */
export function limits(): Limits {
  return callForJson(wasm.limits);
}

/** The size from which every file is refused. Reading this much of one is enough to learn the verdict. */
export function refusedSize(): number {
  const { max_proof_bytes, max_encoded_bytes } = limits();
  return Math.max(max_proof_bytes, max_encoded_bytes) + 1;
}

/** The module's memory never shrinks, so a huge file is not copied into it whole. */
function bounded(file: Bytes): Uint8Array {
  return bytesOf(file).subarray(0, refusedSize());
}

/**
 * Checks that `root` is the hash of a well-formed, strictly sorted manifest, and gives what the proof shows of it.
 * A stability proof is accepted for its later root, and the summary's `stability` is then `unchecked`.
 * @throws {ConformanceError}
 */
export function verifyConformance(root: Root, proof: Bytes): Verified {
  return new Verified(call(() => wasm.verify_conformance(...rootOf(root), bounded(proof))));
}

/**
 * Checks that the release at `root` kept every enforced entry of the release at `oldRoot`.
 * It returns only if nothing broke.
 * @throws {BrokenError} if the proof holds and lists breaks.
 * @throws {ConformanceError}
 */
export function verifyStability(oldRoot: Root, root: Root, proof: Bytes): Verified {
  const release = new Verified(call(() => wasm.verify_stability(...rootOf(oldRoot), ...rootOf(root), bounded(proof))));
  if (release.summary.stability !== "kept") {
    throw new BrokenError(release);
  }
  return release;
}

/**
 * Checks that a file from `manifest --export` is a well-formed manifest with this root. Nothing is undisclosed.
 * @throws {ConformanceError}
 */
export function verifyManifest(root: Root, manifest: Bytes): Verified {
  return new Verified(call(() => wasm.verify_manifest(...rootOf(root), bounded(manifest))));
}

/**
 * `verifyConformance` for a proof, and `verifyManifest` for an exported manifest.
 * @throws {ConformanceError}
 */
export function verifyAny(root: Root, file: Bytes): Verified {
  return new Verified(call(() => wasm.verify_any(...rootOf(root), bounded(file))));
}

/**
 * Reads what a proof claims, and checks none of it.
 * @throws {ConformanceError}
 */
export function inspect(proof: Bytes): Summary {
  return callForJson(() => wasm.inspect(bounded(proof)));
}

/** Spells out the control, direction-changing and invisible characters in a name or label. It does not escape HTML. */
export function escape(text: string): string {
  return call(() => wasm.escape(textOf(text)));
}
