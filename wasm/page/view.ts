// The worker's replies as elements.

import type { Entry } from "../js/types.js";
import type { Checker } from "./checker.js";
import { type Child, byId, element } from "./dom.js";
import type { Answer, Details, ListName, Rows, Statement } from "./messages.js";
import { number } from "./words.js";

function row(cell: "th" | "td", cells: Child[]): HTMLElement {
  return element("tr", ...cells.map((content: Child): HTMLElement => element(cell, content)));
}

function section(id: string, title: string, ...children: Child[]): HTMLElement {
  return Object.assign(element("section", element("h2", title), ...children), { id });
}

function entryRow({ name, scenario, tier, fingerprint, key_bytes }: Entry): HTMLElement {
  // Without the note, the byte ff would look the same as the four characters \xff.
  const note = key_bytes === undefined ? "" : element("em", " (not UTF-8)");
  const quoted = scenario === null ? "" : element("code", `"${scenario}"`);
  return row("td", [element("span", element("code", name), note), quoted, tier, element("code", fingerprint)]);
}

function entryTable(body: HTMLElement): HTMLElement {
  const head = element("thead", row("th", ["Name", "Scenario", "Tier", "Fingerprint"]));
  return Object.assign(element("table", head, body), { className: "entries" });
}

/** The start of a list, with a button that fetches more of it. */
function longList(checker: Checker, list: ListName, first: Rows): HTMLElement[] {
  const body = element("tbody");
  const more = element("button");
  const extend = ({ entries, total }: Rows): void => {
    body.append(...entries.map(entryRow));
    more.textContent = `Show more (${number(total - body.rows.length)} left)`;
    more.hidden = body.rows.length === total;
  };
  more.addEventListener("click", async (): Promise<void> => {
    const start = body.rows.length;
    const rows = await checker.ask("rows", list, start);
    // A double click asks for the same rows twice.
    if (start === body.rows.length) {
      extend(rows);
    }
  });
  extend(first);
  return [entryTable(body), more];
}

function factList({ facts }: Details): HTMLElement {
  const { root, hash, layout, entries, security_bits: bits, label } = facts;
  const list = element("dl");
  const add = (name: string, value: Child): void => list.append(element("dt", name), element("dd", value));
  add("Root", element("code", root));
  add("Scheme", `${hash}, ${layout} layout`);
  add("Entries", number(entries));
  add("Security", bits === null ? "the whole manifest, checked by its hash" : `${bits} bits`);
  if (label !== null) {
    add("Label", element("code", label));
  }
  return list;
}

function tierTable({ counts }: Details): HTMLElement {
  const body = element("tbody");
  for (const { tier, encodings, mechanisms } of counts) {
    body.append(row("td", [tier, ...[encodings, mechanisms, encodings + mechanisms].map(number)]));
  }
  return element("table", element("thead", row("th", ["Tier", "Encodings", "Mechanisms", "All"])), body);
}

export function showVerdict({ tone, title, reason }: Statement): void {
  byId("verdict").className = tone;
  byId("verdict").replaceChildren(element("strong", title), element("p", reason));
}

/** Shows all that is known of a release, with what broke first. */
export function showDetails(checker: Checker, details: Details): void {
  const { broken, disclosed } = details.lists;
  const sections = [section("release", "Release", factList(details)), section("tiers", "Tiers", tierTable(details))];
  if (broken.total > 0) {
    const title = `${details.established ? "Broken" : "Not shown to be kept"} (${number(broken.total)})`;
    const note = element("p", "These are as the earlier release had them.");
    sections.unshift(section("broken", title, note, ...longList(checker, "broken", broken)));
  }
  if (disclosed.total > 0) {
    const title = `Known entries (${number(disclosed.total)})`;
    sections.push(section("disclosed", title, ...longList(checker, "disclosed", disclosed)));
  }
  byId("details").replaceChildren(...sections);
}

function paragraph({ tone, title, reason }: Statement): HTMLElement {
  return Object.assign(element("p", element("strong", `${title}.`), ` ${reason}`), { className: tone });
}

function shortList({ title, rows }: Answer["tables"][number]): HTMLElement {
  const { entries, total } = rows;
  const part = entries.length < total ? `, the first ${entries.length} of ${number(total)}` : "";
  const body = element("tbody", ...entries.map(entryRow));
  return element("div", element("h3", `${title}${part}`), entryTable(body));
}

/** The sentences go where a screen reader announces them, and the tables below. */
export function showAnswer({ statements, tables }: Answer): void {
  byId("answer").replaceChildren(...statements.map(paragraph));
  byId("matches").replaceChildren(...tables.map(shortList));
}
