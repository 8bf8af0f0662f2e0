// Checks on arguments, which plain JavaScript callers may give in any type.

import { ConformanceError } from "./module.js";
import type { Bytes, Hash, Key, Root } from "./types.js";

export function refuse(message: string): never {
  throw new ConformanceError({ code: "bad-argument", message, refusal: false });
}

/** It asks for the type's tag, since `instanceof` fails on a buffer from another frame or a test sandbox. */
function isBytes(value: unknown): value is Bytes {
  return ["[object Uint8Array]", "[object ArrayBuffer]"].includes(Object.prototype.toString.call(value));
}

export function bytesOf(value: Bytes): Uint8Array {
  if (!isBytes(value)) {
    refuse("a file must be a Uint8Array or an ArrayBuffer");
  }
  return ArrayBuffer.isView(value) ? value : new Uint8Array(value);
}

export function textOf(value: string): string {
  return typeof value === "string" ? value : refuse(`expected a string, not ${typeof value}`);
}

export function listOf<Item>(value: readonly Item[]): readonly Item[] {
  return Array.isArray(value) ? value : refuse(`expected an array, not ${typeof value}`);
}

export function keyOf(key: Key): [name: Uint8Array, scenario: Uint8Array | undefined] {
  if (key?.key_bytes != null) {
    const joined = Uint8Array.from(listOf(key.key_bytes));
    const nameEnd = joined.indexOf(0);
    return nameEnd < 0 ? [joined, undefined] : [joined.subarray(0, nameEnd), joined.subarray(nameEnd + 1)];
  }
  const encode = (text: string): Uint8Array => new TextEncoder().encode(textOf(text));
  return [encode(key?.name), key.scenario == null ? undefined : encode(key.scenario)];
}

/** A root's digest as text, and its hash if it names one. */
export function rootOf(root: Root): [digest: string, hash: Hash | undefined] {
  if (typeof root === "string") {
    return [root, undefined];
  }
  if (isBytes(root)) {
    const bytes = bytesOf(root);
    if (bytes.length !== 32) {
      refuse(`a root has 32 bytes, not ${bytes.length}`);
    }
    return [`h${Array.from(bytes, (byte: number): string => byte.toString(16).padStart(2, "0")).join("")}`, undefined];
  }
  if (root?.digest === undefined || typeof root.hash !== "string") {
    refuse("a root is `h` and 64 hex digits, 32 bytes, or { digest, hash }");
  }
  return [rootOf(root.digest)[0], root.hash];
}
