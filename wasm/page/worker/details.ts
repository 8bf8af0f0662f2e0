// A verified release as data for the page, with the publisher's text escaped.

import { type Entry, type Tier, type Verified, escape } from "../../js/api.js";
import type { Details, ListName, Rows } from "../messages.js";

const ROWS_AT_ONCE = 50;

function escaped(entry: Entry): Entry {
  const scenario = entry.scenario === null ? null : escape(entry.scenario);
  return { ...entry, name: escape(entry.name), scenario };
}

export function rowsOf(entries: readonly Entry[], start: number = 0): Rows {
  return { entries: entries.slice(start, start + ROWS_AT_ONCE).map(escaped), total: entries.length };
}

export function rowsOfList(release: Verified, list: ListName, start: number): Rows {
  return rowsOf(release.summary[list] ?? [], start);
}

export function detailsOf(release: Verified, established: boolean): Details {
  const { root, hash, layout, entries, security_bits, label, tiers } = release.summary;
  const countsAt = (tier: Tier): Details["counts"][number] => ({
    tier,
    encodings: release.count("encoding", tier),
    mechanisms: release.count("mechanism", tier),
  });
  return {
    facts: { root, hash, layout, entries, security_bits, label: label === null ? null : escape(label) },
    counts: (Object.keys(tiers) as Tier[]).map(countsAt),
    lists: { broken: rowsOfList(release, "broken", 0), disclosed: rowsOfList(release, "disclosed", 0) },
    established,
  };
}
