// The names that someone may have meant by one that is absent.

import type { Entry } from "../../js/api.js";

const MOST_SUGGESTIONS = 5;
/** The part of a typed name that a suggestion must share. */
const LEAST_SHARE = 0.6;

/** How many characters two names share at their starts and ends, which is all but those of one typo. */
function sharedLength(first: string, second: string): number {
  const most = Math.min(first.length, second.length);
  let start = 0;
  while (start < most && first[start] === second[start]) {
    start += 1;
  }
  let end = 0;
  while (start + end < most && first.at(-1 - end) === second.at(-1 - end)) {
    end += 1;
  }
  return start + end;
}

/** The entries whose names are nearest to the name in `query`, the nearest first. */
export function nearEntries(entries: readonly Entry[], query: string): Entry[] {
  const typed = query.replace(/\s*::\s*".*$|\*$/, "").toLowerCase();
  return entries
    .map((entry: Entry) => ({ entry, shared: sharedLength(typed, entry.name.toLowerCase()) }))
    .filter(({ shared }): boolean => shared >= LEAST_SHARE * typed.length)
    .sort((first, second): number => second.shared - first.shared)
    .slice(0, MOST_SUGGESTIONS)
    .map(({ entry }): Entry => entry);
}
