// The data that the verifier takes and gives. Results have the fields of `cargo conformance verify --json`.

export type Hash = "hemera-0.4" | "hemera-0.3";
export type Layout = "canonical" | "soft3";
export type Kind = "encoding" | "mechanism";
/** Gamma and above are enforced. */
export type Tier = "alpha" | "beta" | "gamma" | "delta" | "epsilon";

export type Bytes = Uint8Array | ArrayBuffer;
/** `h` and 64 hex digits, or 32 bytes. */
export type Digest = string | Bytes;
/** A root from a source that you trust. A bare digest is hemera 0.4. */
export type Root = Digest | { readonly digest: Digest; readonly hash: Hash };

/** A name, and for a mechanism a scenario. Both are the publisher's text: see `escape`. */
export interface Key {
  readonly name: string;
  readonly scenario: string | null;
  /** Only for a key that is not UTF-8, whose text has `\xNN` escapes: the name, and then a 0 and any scenario. */
  readonly key_bytes?: readonly number[];
}

export interface Entry extends Key {
  readonly tier: Tier;
  readonly fingerprint: string;
}

/** One manifest's root, scheme and counts. */
export interface Overview {
  readonly root: string;
  readonly hash: Hash;
  readonly layout: Layout;
  readonly entries: number;
  readonly kinds: Readonly<Record<Kind, number>>;
  readonly tiers: Readonly<Record<Tier, number>>;
}

/** `unclaimed`: the file is about one manifest. `unchecked`: it is a stability proof, and no earlier root was given. */
export type Stability = "unclaimed" | "unchecked" | "kept" | "broken";

/** What a file states. */
export interface Summary extends Overview {
  /** Whether the file held against your root. If not, the rest is only what it claims. */
  readonly verified: boolean;
  /** The provable soundness of a verified proof. An exported manifest rests on the hash alone. */
  readonly security_bits: number | null;
  readonly label: string | null;
  readonly disclosed: readonly Entry[];
  readonly stability: Stability;
  /** The earlier release. Nothing vouches for it while stability is unchecked. */
  readonly since: Overview | null;
  /** The earlier entries listed as broken. A verified summary has the list only if stability was checked. */
  readonly broken: readonly Entry[] | null;
}

export type Lookup<T> =
  | { readonly status: "present"; readonly found: T }
  | { readonly status: "absent" }
  | { readonly status: "undisclosed" };

/** The entries that are known to match a query. */
export interface Known {
  readonly entries: readonly Entry[];
  /** Whether the release can have no other match. */
  readonly complete: boolean;
}

/** What a client will spend on one file. `Infinity` leaves only the format's own limit. */
export interface FileLimits {
  /** The most bytes in a proof or an exported manifest. */
  readonly maxBytes?: number | undefined;
  /** The most entries that a proof may list, disclosed and broken together. */
  readonly maxListed?: number | undefined;
}

/** The formats' own constants. */
export interface Limits {
  readonly format_version: number;
  readonly security_bits: number;
  readonly max_listed: number;
  readonly max_proof_bytes: number;
  readonly max_encoded_bytes: number;
}

/** Why a call failed. */
export type Code =
  // The call itself.
  | "bad-argument"
  | "crashed"
  // The file.
  | "not-a-proof"
  | "newer-format"
  | "too-large"
  | "over-limit"
  | "malformed"
  | "invalid"
  | "wrong-root"
  | "wrong-hash"
  | "no-stability-claim"
  | "gap"
  // What was required of a verified release.
  | "broken"
  | "not-shown-kept"
  | "not-enforced"
  | "stability-unchecked"
  | "absent"
  | "changed"
  | "lower-tier"
  | "present"
  | "wrong-label"
  | "undisclosed";
