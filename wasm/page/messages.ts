// The plain data that passes between the page and its worker. Text from the worker is already escaped.

import type { Entry, Hash, Summary, Tier } from "../js/types.js";

export interface ChosenRoot {
  readonly digest: string;
  readonly hash: Hash;
}

/** A file as it was when it was chosen. Of one that is too large, `content` holds only the start. */
export interface ChosenFile {
  readonly name: string;
  readonly size: number;
  readonly content: Blob;
}

export interface Inputs {
  readonly root: ChosenRoot;
  readonly files: readonly ChosenFile[];
  readonly oldRoot: ChosenRoot | null;
  readonly oldFile: ChosenFile | null;
  /** Whether the user asked to check a file that is over the default limits. */
  readonly liftLimits: boolean;
}

/** `root-only` is a yes that says nothing about what broke. */
export type Tone = "yes" | "root-only" | "no" | "unsure" | "waiting";

export interface Statement {
  readonly tone: Tone;
  readonly title: string;
  readonly reason: string;
}

/** Some entries of a list, and the length of the whole. */
export interface Rows {
  readonly entries: readonly Entry[];
  readonly total: number;
}

export type ListName = "broken" | "disclosed";

export interface Details {
  readonly facts: Pick<Summary, "root" | "hash" | "layout" | "entries" | "security_bits" | "label">;
  readonly counts: readonly { tier: Tier; encodings: number; mechanisms: number }[];
  readonly lists: Readonly<Record<ListName, Rows>>;
  /** Whether the broken entries are known to have broken, or only not shown to be kept. */
  readonly established: boolean;
}

export interface Verdict extends Statement {
  readonly details?: Details;
  readonly isOverLimit?: boolean;
}

export interface Answer {
  readonly statements: readonly Statement[];
  readonly tables: readonly { title: string; rows: Rows }[];
}

/** What the page may ask of its worker. The last two are about the release that `check` accepted. */
export interface Service {
  check(inputs: Inputs): Promise<Verdict>;
  lookUp(text: string): Promise<Answer>;
  rows(list: ListName, start: number): Promise<Rows>;
}
