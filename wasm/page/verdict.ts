// From the roots and the file to a verdict.

import { BrokenError, ConformanceError, type Root, type Verified, verifyAny, verifyStability } from "../js/api.js";

export interface Verdict {
  /** As the command's exit codes 0, 1 and 2, or `waiting` for input. */
  readonly tone: "yes" | "no" | "unsure" | "waiting";
  readonly title: string;
  readonly reason: string;
  readonly release?: Verified;
}

function accepted(release: Verified): Verdict {
  const verified = { tone: "yes", title: "Verified", release } as const;
  switch (release.summary.stability) {
    case "kept":
      return { ...verified, reason: "The file holds for both roots, and every enforced entry was kept." };
    case "unchecked":
      return { ...verified, reason: "The file holds for this root. Stability was not checked: give the earlier root." };
    default:
      return { ...verified, reason: "The file holds for this root." };
  }
}

export function failed(error: unknown): Verdict {
  const message = error instanceof Error ? error.message : String(error);
  const reason = `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
  if (error instanceof BrokenError) {
    return { tone: "no", title: "Not stable", reason, release: error.release };
  }
  if (error instanceof ConformanceError && error.refusal) {
    return { tone: "no", title: "Refused", reason };
  }
  return { tone: "unsure", title: "Could not tell", reason };
}

export function judge(root: Root | null, oldRoot: Root | null, file: ArrayBuffer | null): Verdict {
  if (root === null || file === null) {
    const missing = [root === null && "a root", file === null && "a file"].filter(Boolean).join(" and ");
    return { tone: "waiting", title: "Nothing checked yet", reason: `Give ${missing}.` };
  }
  try {
    return accepted(oldRoot === null ? verifyAny(root, file) : verifyStability(oldRoot, root, file));
  } catch (error: unknown) {
    return failed(error);
  }
}
