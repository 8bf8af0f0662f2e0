// The answer to what is typed in the lookup box.

import { ConformanceError, type Entry, type Verified, escape } from "../../js/api.js";
import type { Answer, Statement } from "../messages.js";
import { couldNotTell, counted, sentence } from "../words.js";
import { rowsOf } from "./details.js";
import { nearEntries } from "./near.js";

/** A line that ends in a tier and a fingerprint. The groups are its name, and the part with its scenario. */
const SNAPSHOT_LINE = /^([^"]*?)(\s*::\s*".*")?\s+tier=\S*\s+[^\s"]+$/;
const USE_MANIFEST = "The release's manifest would settle it.";

function answer(statement: Statement, title: string = "", entries: readonly Entry[] = []): Answer {
  return { statements: [statement], tables: entries.length === 0 ? [] : [{ title, rows: rowsOf(entries) }] };
}

function absent(release: Verified, query: string): Answer {
  const near = nearEntries(release.summary.disclosed, query);
  return answer({ tone: "no", title: "Absent", reason: "The release has no such entry." }, "Near names", near);
}

function undisclosed(): Answer {
  return answer({ tone: "unsure", title: "Undisclosed", reason: `The proof does not say. ${USE_MANIFEST}` });
}

function answerQuery(release: Verified, query: string): Answer {
  const { entries, complete } = release.known(query);
  if (entries.length === 0) {
    return complete ? absent(release, query) : undisclosed();
  }
  const more = complete ? "There are no others." : "There may be more, which the proof does not disclose.";
  const reason = `${counted(entries.length, "entry matches", "entries match")}. ${more}`;
  return answer({ tone: "yes", title: "Present", reason }, "In this release", entries);
}

function answerLine(release: Verified, line: string, name: string): Answer {
  try {
    const reason = "The release has this fingerprint, at this tier or a higher one.";
    return answer({ tone: "yes", title: "It matches", reason }, "In this release", [release.require(line)]);
  } catch (error: unknown) {
    if (!(error instanceof ConformanceError) || error.code === "bad-argument") {
      throw error;
    }
    if (error.entry === null) {
      return error.code === "absent" ? absent(release, name) : undisclosed();
    }
    const title = error.code === "changed" ? "The fingerprint differs" : "The tier is lower";
    return answer({ tone: "no", title, reason: sentence(error) }, "In this release", [error.entry]);
  }
}

/** A warning, if a match is among the breaks since the earlier release. */
function breakWarning(release: Verified, query: string): Statement[] {
  if (release.summary.stability !== "broken") {
    return [];
  }
  try {
    release.requireUnbroken([query]);
    return [];
  } catch (error: unknown) {
    if (!(error instanceof ConformanceError) || error.entry === null) {
      throw error;
    }
    const title = error.code === "broken" ? "It broke" : "It may have broken";
    return [{ tone: "no", title, reason: escape(sentence(error)) }];
  }
}

export function lookUp(release: Verified, typed: string): Answer {
  const text = typed.trim();
  const [, name, scenario = ""] = SNAPSHOT_LINE.exec(text) ?? [];
  try {
    const { statements, tables } =
      name === undefined ? answerQuery(release, text) : answerLine(release, text, name);
    // A snapshot line's name is never a pattern or a typo, however it looks.
    const query = name === undefined ? text : `exact:"${name}"${scenario}`;
    return { statements: [...breakWarning(release, query), ...statements], tables };
  } catch (error: unknown) {
    return answer(couldNotTell(escape(sentence(error))));
  }
}
