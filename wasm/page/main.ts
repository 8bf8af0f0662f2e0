// Reads the page's inputs, and keeps the verdict in step with them.

import { type Hash, type Root, escape, refusedSize } from "../js/api.js";
import { load } from "../js/module.js";
import { type Verdict, failed, judge } from "./verdict.js";
import { details, element } from "./view.js";

/** The module in base64. `tools/page.mjs` defines it. */
declare const MODULE: string;

/** A whole `Conformance-Root:` line may be pasted in place of a root. */
const TRAILER = /^\s*Conformance-Root:\s*(\S+)(?:\s+(hemera-0\.[34]))?\s*$/i;

function byId<T extends HTMLElement = HTMLInputElement>(id: string): T {
  return document.getElementById(id) as T;
}

function readRoot(rootId: string, hashId: string): Root | null {
  const [input, select] = [byId(rootId), byId<HTMLSelectElement>(hashId)];
  const [, digest, hash] = TRAILER.exec(input.value) ?? [];
  if (hash !== undefined) {
    select.value = hash.toLowerCase();
  }
  return input.value.trim() === "" ? null : { digest: digest ?? input.value, hash: select.value as Hash };
}

function show({ tone, title, reason, release }: Verdict): void {
  byId("verdict").className = tone;
  byId("verdict").replaceChildren(element("strong", title), element("p", reason));
  byId("details").replaceChildren(...(release === undefined ? [] : details(release)));
}

const ready: Promise<void> = load(Uint8Array.from(atob(MODULE), (byte: string): number => byte.charCodeAt(0)));
let turns = 0;

/** The old verdict goes at once, and only the newest input's verdict is shown. */
async function update(): Promise<void> {
  const turn = ++turns;
  show({ tone: "waiting", title: "Checking", reason: "" });
  try {
    await ready;
    const file = (await byId("file").files?.[0]?.slice(0, refusedSize()).arrayBuffer()) ?? null;
    if (turn === turns) {
      const verdict = judge(readRoot("root", "hash"), readRoot("old-root", "old-hash"), file);
      show({ ...verdict, reason: escape(verdict.reason) });
    }
  } catch (error: unknown) {
    if (turn === turns) {
      show(failed(error));
    }
  }
}

byId("inputs").addEventListener("input", update);
// A file dropped anywhere counts, and never makes the browser leave the page.
document.addEventListener("dragover", (event: DragEvent): void => event.preventDefault());
document.addEventListener("drop", (event: DragEvent): void => {
  const [first] = event.dataTransfer?.files ?? [];
  if (first !== undefined) {
    event.preventDefault();
    const one = new DataTransfer();
    one.items.add(first);
    byId("file").files = one.files;
    void update();
  }
});
void update();
