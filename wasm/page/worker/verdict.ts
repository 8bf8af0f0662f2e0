// From the roots and the files to a verdict.

import * as verifier from "../../js/api.js";
import { BrokenError, ConformanceError, type FileLimits, type Summary, type Verified } from "../../js/api.js";
import type { ChosenFile, ChosenRoot, Inputs, Verdict } from "../messages.js";
import { couldNotTell, counted, number, sentence } from "../words.js";

export interface Judgement extends Omit<Verdict, "details"> {
  readonly release?: Verified;
  readonly established?: boolean;
}

interface OpenFile {
  readonly bytes: ArrayBuffer;
  /** What a proof says of itself, unchecked. Any other file has no claim. */
  readonly claim: Summary | null;
}

const NO_LIMITS: FileLimits = { maxBytes: Infinity, maxListed: Infinity };

function hasCode(error: unknown, code: verifier.Code): boolean {
  return error instanceof ConformanceError && error.code === code;
}

async function open({ content }: ChosenFile): Promise<OpenFile> {
  const bytes = await content.arrayBuffer();
  try {
    return { bytes, claim: verifier.inspect(bytes) };
  } catch (error: unknown) {
    if (hasCode(error, "not-a-proof")) {
      return { bytes, claim: null };
    }
    throw error;
  }
}

/** Files come in any order. Their claims only sort them, oldest first; `verifyChain` checks each link. */
function inChainOrder(oldRoot: ChosenRoot, files: readonly OpenFile[]): OpenFile[] {
  const left = [...files];
  const chain: OpenFile[] = [];
  while (left.length > 0) {
    const reached = chain.at(-1)?.claim?.root ?? oldRoot.digest.toLowerCase();
    const next = left.findIndex(({ claim }: OpenFile): boolean => claim?.since?.root === reached);
    chain.push(...left.splice(Math.max(next, 0), 1));
  }
  return chain;
}

function rootOnly(release: Verified, { claim }: OpenFile): Judgement {
  let advice = "To see what broke, give an earlier root and its manifest.";
  if (claim?.since) {
    const listed = counted(claim.broken?.length ?? 0, "break", "breaks");
    advice = `It lists ${listed} since ${claim.since.root}. To check that, give an earlier root that you trust.`;
  }
  const reason = `The file holds for this root. ${advice}`;
  return { tone: "root-only", title: "Only the root was checked", reason, release };
}

function nothingBroke(release: Verified): Judgement {
  const reason = "Both roots hold, and every enforced entry of the earlier release was kept.";
  return { tone: "yes", title: "Nothing broke", reason, release };
}

function somethingBroke({ entries, established, release }: BrokenError): Judgement {
  const listed = counted(entries.length, "enforced entry", "enforced entries");
  if (established) {
    return { tone: "no", title: "Something broke", reason: `The release broke ${listed}.`, release, established };
  }
  const reason = `${listed} may have broken; all others were kept. The two releases' manifests would settle it.`;
  return { tone: "no", title: "Not shown to be kept", reason, release, established };
}

async function verify(inputs: Inputs, files: readonly OpenFile[], limits: FileLimits): Promise<Judgement> {
  const { root, oldRoot, oldFile } = inputs;
  const [file, ...others] = files;
  if (file === undefined || others.length > 0) {
    if (oldRoot === null || files.some(({ claim }: OpenFile): boolean => claim === null)) {
      return couldNotTell("Several files must be a chain of proofs, with its earlier root. Or choose one file.");
    }
    const proofs = inChainOrder(oldRoot, files).map(({ bytes }: OpenFile): ArrayBuffer => bytes);
    return nothingBroke(verifier.verifyChain(oldRoot, root, proofs, limits));
  }
  if (oldRoot === null) {
    return rootOnly(verifier.verifyAny(root, file.bytes, limits), file);
  }
  if (file.claim?.since) {
    return nothingBroke(verifier.verifyStability(oldRoot, root, file.bytes, limits));
  }
  if (file.claim === null && oldFile !== null) {
    const oldBytes = await oldFile.content.arrayBuffer();
    return nothingBroke(verifier.compareManifests(oldRoot, oldBytes, root, file.bytes, limits));
  }
  const release = verifier.verifyAny(root, file.bytes, limits);
  const advice = file.claim === null ? "Add the earlier release's manifest" : "Give both releases' manifests";
  const cause = "The file holds for this root, but is about one release.";
  return { ...couldNotTell(`${cause} ${advice}, or a proof since the earlier root.`), release };
}

/** Whether one of the release's files is for the root that was given as the earlier one. */
function looksSwapped({ oldRoot }: Inputs, files: readonly OpenFile[], limits: FileLimits): boolean {
  if (oldRoot === null) {
    return false;
  }
  return files.some(({ bytes }: OpenFile): boolean => {
    try {
      verifier.verifyAny(oldRoot, bytes, limits).free();
      return true;
    } catch {
      return false;
    }
  });
}

function failed(error: unknown): Judgement {
  if (error instanceof BrokenError) {
    return somethingBroke(error);
  }
  const reason = verifier.escape(sentence(error));
  if (error instanceof ConformanceError && error.refusal) {
    return { tone: "no", title: "Refused", reason };
  }
  if (hasCode(error, "over-limit")) {
    const warning = "That can take 450 MB of memory, which is too much for some phones.";
    return { ...couldNotTell(`${reason} ${warning}`), isOverLimit: true };
  }
  return couldNotTell(reason);
}

export async function judge(inputs: Inputs): Promise<Judgement> {
  const chosen = inputs.oldFile === null ? inputs.files : [...inputs.files, inputs.oldFile];
  const tooLarge = chosen.find(({ size }: ChosenFile): boolean => size >= verifier.refusedSize());
  if (tooLarge !== undefined) {
    const most = number(verifier.refusedSize() - 1);
    const reason = `A proof or a manifest has at most ${most} bytes, but this file has ${number(tooLarge.size)}.`;
    return { tone: "no", title: "Refused", reason: `${reason} Choose another.` };
  }

  const limits = inputs.liftLimits ? NO_LIMITS : {};
  let files: OpenFile[] = [];
  try {
    files = await Promise.all(inputs.files.map(open));
    return await verify(inputs, files, limits);
  } catch (error: unknown) {
    const verdict = failed(error);
    if (hasCode(error, "wrong-root") && looksSwapped(inputs, files, limits)) {
      return { ...verdict, reason: `${verdict.reason} It fits the earlier root: are the two swapped?` };
    }
    return verdict;
  }
}
