// The limits on files. The module's memory never shrinks, so they apply before a file is copied into it.

import { bytesOf, refuse } from "./arguments.js";
import * as wasm from "./generated/verifier.js";
import { ConformanceError, call, callForJson } from "./module.js";
import type { Bytes, FileLimits, Limits } from "./types.js";

interface SettledLimits {
  readonly maxBytes: number;
  readonly maxListed: number;
}

/** The limits of a call that sets none. Checking a proof takes memory for each listed entry, so these suit a phone. */
export const DEFAULT_LIMITS: SettledLimits = Object.freeze({ maxBytes: Infinity, maxListed: 2048 });

/** The format version, the security level and the formats' limits on files. */
export function limits(): Limits {
  return callForJson(wasm.limits);
}

/** The size from which every file is refused. Reading this much of one is enough to learn the verdict. */
export function refusedSize(): number {
  const { max_proof_bytes, max_encoded_bytes } = limits();
  return Math.max(max_proof_bytes, max_encoded_bytes) + 1;
}

/** Fills in the defaults. A mistyped limit is an error, since it would otherwise limit nothing. */
export function settle(chosen: FileLimits): SettledLimits {
  if (typeof chosen !== "object" || chosen === null) {
    refuse("the limits are an object, with maxBytes or maxListed");
  }
  const { maxBytes = DEFAULT_LIMITS.maxBytes, maxListed = DEFAULT_LIMITS.maxListed, ...others } = chosen;
  const isCount = (value: unknown): boolean => typeof value === "number" && value >= 0;
  if (Object.keys(others).length > 0 || !isCount(maxBytes) || !isCount(maxListed)) {
    refuse("the limits are maxBytes and maxListed, each a number from 0 up");
  }
  return { maxBytes, maxListed: Math.min(maxListed, limits().max_listed) };
}

/** Gives the bytes of a file that is within the client's limit and the formats' own. */
export function admit(file: Bytes, maxBytes: number): Uint8Array {
  const bytes = bytesOf(file);
  const size = `the file has ${bytes.length} bytes`;
  if (bytes.length > maxBytes) {
    const message = `${size}, over this client's limit of ${maxBytes}; raise the limit to check it`;
    throw new ConformanceError({ code: "over-limit", message, refusal: false });
  }
  if (bytes.length >= refusedSize()) {
    requireKnownFormat(bytes);
    const message = `${size}, and no proof or manifest has more than ${refusedSize() - 1}`;
    throw new ConformanceError({ code: "too-large", message, refusal: true });
  }
  return bytes;
}

/** A newer format may allow larger files, so such a file is not refused. Its first bytes tell. */
function requireKnownFormat(bytes: Uint8Array): void {
  const HEADER_BYTES = 12;
  try {
    call(() => wasm.inspect(bytes.subarray(0, HEADER_BYTES)));
  } catch (error: unknown) {
    if (!(error instanceof ConformanceError && error.refusal)) {
      throw error;
    }
  }
}

/** The files end to end, and the length of each. */
export function join(files: readonly Uint8Array[]): [joined: Uint8Array, lengths: Uint32Array] {
  const lengths = Uint32Array.from(files, (file: Uint8Array): number => file.length);
  const joined = new Uint8Array(lengths.reduce((sum: number, length: number): number => sum + length, 0));
  let start = 0;
  for (const file of files) {
    joined.set(file, start);
    start += file.length;
  }
  return [joined, lengths];
}
