// The one instance of the WebAssembly module, and how its failures become exceptions.

import instantiate, { __wbg_reset_state as reset, initSync } from "./generated/verifier.js";
import type { Code, Entry } from "./types.js";

interface Failure {
  readonly code: Code;
  readonly message: string;
  readonly refusal: boolean;
  readonly entry?: Entry | null;
}

/** Why a file was not accepted, or a release does not give what was required of it. */
export class ConformanceError extends Error {
  override readonly name: string = "ConformanceError";
  readonly code: Code;
  /** Whether the answer is no. If false, the call could not tell. */
  readonly refusal: boolean;
  /** For `changed`, `lower-tier` and `present`, the release's entry. For a key that was not kept, the earlier one. */
  readonly entry: Entry | null;

  constructor(failure: Failure, options?: ErrorOptions) {
    super(failure.message, options);
    this.code = failure.code;
    this.refusal = failure.refusal;
    this.entry = failure.entry ?? null;
  }
}

/** Where the module comes from: its URL, a response, its bytes or the compiled module. */
export type Source = string | URL | Response | Promise<Response> | BufferSource | WebAssembly.Module;

let isReady = false;
let loading: Promise<void> | undefined;

/** Loads the module once. After a failure, the next call tries again. */
export function load(source: Source): Promise<void> {
  loading ??= instantiate({ module_or_path: source }).then(
    (): void => {
      isReady = true;
    },
    (error: unknown): never => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}

export function loadNow(bytes: BufferSource): void {
  initSync({ module: bytes });
  isReady = true;
}

/** Runs a call into the module. A trap may leave its memory in any state, so a new instance takes over. */
export function call<T>(action: () => T): T {
  if (!isReady) {
    throw new Error("the verifier is not loaded: call `await init()` first");
  }
  try {
    return action();
  } catch (error: unknown) {
    if (typeof error === "string") {
      throw new ConformanceError(JSON.parse(error) as Failure);
    }
    if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
      reset();
      const message = `the verifier stopped (${error.message})`;
      throw new ConformanceError({ code: "crashed", message, refusal: false }, { cause: error });
    }
    throw error;
  }
}

/** Runs a call that returns JSON. */
export function callForJson<T>(action: () => string): T {
  return JSON.parse(call(action)) as T;
}
