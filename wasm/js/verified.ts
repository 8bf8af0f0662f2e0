// What a client knows of a release once a file has been checked against its root.

import { keyOf, listOf, textOf } from "./arguments.js";
import type { Release } from "./generated/verifier.js";
import { ConformanceError, call, callForJson } from "./module.js";
import type { Entry, Key, Kind, Known, Lookup, Summary, Tier } from "./types.js";

/** A release whose proof or exported manifest held against your root. */
export class Verified {
  readonly #release: Release;
  #summary: Summary | undefined;

  /** @internal */
  constructor(release: Release) {
    this.#release = release;
  }

  /** The root, scheme, counts, label, disclosed entries and stability, as plain data. */
  get summary(): Summary {
    return (this.#summary ??= callForJson<Summary>(() => this.#release.summary()));
  }

  /** The kind of file that answered. */
  get source(): "proof" | "manifest" {
    return callForJson(() => this.#release.source());
  }

  /** How many entries of a kind the release has at a tier. */
  count(kind: Kind, tier: Tier): number {
    return call(() => this.#release.count(textOf(kind), textOf(tier)));
  }

  /** Looks up one key: `NAME` for an encoding, or `NAME :: "SCENARIO"` for a mechanism. */
  lookup(key: string | Key): Lookup<Entry> {
    return callForJson(() =>
      typeof key === "string" ? this.#release.lookup(key) : this.#release.lookup_parts(...keyOf(key)),
    );
  }

  /** Every entry with a key, a `NAME` or a `PREFIX*`. If there could be one more, the answer is `undisclosed`. */
  query(query: string): Lookup<Entry[]> {
    return callForJson(() => this.#release.query(textOf(query)));
  }

  /** The matches that the file shows, even where `query` must say `undisclosed`. */
  known(query: string): Known {
    const [entries, mayBeMore] = callForJson<[Entry[], boolean]>(() => this.#release.known(textOf(query)));
    return { entries, complete: !mayBeMore };
  }

  /**
   * Throws unless each key, `NAME` or `PREFIX*` matches an enforced entry of the earlier release, and all such entries
   * were kept. Two manifests always settle this. A proof may not show what was enforced: see `requireUnbroken`.
   */
  requireKept(queries: readonly string[]): void {
    call(() => this.#release.require_kept(listOf(queries).map(textOf)));
  }

  /** Throws if a match is among the breaks. A key that the earlier release did not enforce passes. */
  requireUnbroken(queries: readonly string[]): void {
    call(() => this.#release.require_unbroken(listOf(queries).map(textOf)));
  }

  /** Throws unless the release has this entry or snapshot line, at its tier or higher. Gives the release's entry. */
  require(pinned: string | Entry): Entry {
    return callForJson(() =>
      typeof pinned === "string"
        ? this.#release.require(pinned)
        : this.#release.require_parts(...keyOf(pinned), textOf(pinned.tier), textOf(pinned.fingerprint)),
    );
  }

  /** Throws unless nothing in the release matches a key, a `NAME` or a `PREFIX*`. */
  requireAbsent(query: string): void {
    call(() => this.#release.require_absent(textOf(query)));
  }

  /** Throws unless the proof has exactly this label. */
  requireLabel(label: string): void {
    call(() => this.#release.require_label(textOf(label)));
  }

  /** Gives the release's memory back now. Otherwise the garbage collector does. */
  free(): void {
    call(() => this.#release.free());
  }

  toJSON(): Summary {
    return this.summary;
  }
}

/** The files hold, and some enforced entries of the earlier release broke or are not shown to be kept. */
export class BrokenError extends ConformanceError {
  override readonly name: string = "BrokenError";
  /** The entries, as the earlier release had them. Every other enforced entry was kept. */
  readonly entries: readonly Entry[];
  /** Whether each of them is known to be broken. That takes two manifests, since a proof may list a kept entry. */
  readonly established: boolean;
  /** What is known of the later release. */
  readonly release: Verified;

  /** @internal */
  constructor(message: string, release: Release) {
    super({ code: "broken", message, refusal: true });
    this.release = new Verified(release);
    this.entries = this.release.summary.broken ?? [];
    this.established = call(() => release.breaks_are_established());
  }
}
