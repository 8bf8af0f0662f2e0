// A verified release as elements. Everything from a file enters the page as a text node.

import { ConformanceError, type Entry, type Kind, type Tier, type Verified, escape } from "../js/api.js";

const ROWS_AT_ONCE = 200;

type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function code(text: string): HTMLElement {
  return element("code", escape(text));
}

function row(cell: "th" | "td", cells: Child[]): HTMLElement {
  return element("tr", ...cells.map((content: Child): HTMLElement => element(cell, content)));
}

function section(id: string, title: string, ...children: Child[]): HTMLElement {
  return Object.assign(element("section", element("h2", title), ...children), { id });
}

function number(count: number): string {
  return count.toLocaleString("en");
}

function entryTable(entries: readonly Entry[]): HTMLElement {
  const body = element("tbody");
  const more = element("button");
  const extend = (): void => {
    for (const { name, scenario, tier, fingerprint } of entries.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE)) {
      body.append(row("td", [code(name), code(scenario ?? ""), tier, code(fingerprint)]));
    }
    more.textContent = `Show more (${number(entries.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === entries.length;
  };
  more.addEventListener("click", extend);
  extend();
  const head = element("thead", row("th", ["Name", "Scenario", "Tier", "Fingerprint"]));
  return element("div", Object.assign(element("table", head, body), { className: "entries" }), more);
}

function facts({ summary }: Verified): HTMLElement {
  const { root, hash, layout, entries, security_bits: bits, label } = summary;
  const list = element("dl");
  const add = (name: string, value: Child): void => list.append(element("dt", name), element("dd", value));
  add("Root", code(root));
  add("Scheme", `${hash}, ${layout} layout`);
  add("Entries", number(entries));
  add("Security", bits === null ? "the whole manifest, checked by its hash" : `${bits} bits`);
  if (label !== null) {
    add("Label", code(label));
  }
  return list;
}

function tierTable(release: Verified): HTMLElement {
  const { tiers, kinds } = release.summary;
  const names = Object.keys(tiers) as Tier[];
  const ofKind = (kind: Kind): HTMLElement =>
    row("td", [`${kind}s`, ...names.map((tier: Tier): string => number(release.count(kind, tier)))]);
  return element(
    "table",
    element("thead", row("th", ["", ...names])),
    element("tbody", ...(Object.keys(kinds) as Kind[]).map(ofKind)),
    element("tfoot", row("td", ["all", ...Object.values(tiers).map(number)])),
  );
}

function answer(release: Verified, query: string): Child[] {
  try {
    const result = release.query(query);
    switch (result.status) {
      case "present":
        return [element("p", "Present. These are all the matches."), entryTable(result.found)];
      case "absent":
        return [element("p", "Absent: the release has no such entry.")];
      case "undisclosed":
        return [element("p", "Undisclosed: the proof does not settle this.")];
    }
  } catch (error: unknown) {
    if (error instanceof ConformanceError) {
      return [element("p", escape(error.message))];
    }
    throw error;
  }
}

function lookupBox(release: Verified): HTMLElement[] {
  const input = element("input");
  Object.assign(input, { placeholder: 'NAME, NAME :: "SCENARIO" or PREFIX*', ariaLabel: "Key", spellcheck: false });
  const output = element("div");
  input.addEventListener("input", (): void => {
    output.replaceChildren(...(input.value.trim() === "" ? [] : answer(release, input.value)));
  });
  return [input, output];
}

/** All that is known of a release, with what broke first. */
export function details(release: Verified): HTMLElement[] {
  const { broken, disclosed } = release.summary;
  const sections = [section("release", "Release", facts(release)), section("tiers", "Tiers", tierTable(release))];
  if (broken?.length) {
    sections.unshift(section("broken", "Broken, as the earlier release had them", entryTable(broken)));
  }
  if (disclosed.length > 0) {
    sections.push(
      section("lookup", "Look up a key", ...lookupBox(release)),
      section("disclosed", `Disclosed entries (${number(disclosed.length)})`, entryTable(disclosed)),
    );
  }
  return sections;
}
