// The controls for a root and for files.

import type { Hash } from "../js/types.js";
import { byId, element } from "./dom.js";
import type { ChosenFile, ChosenRoot } from "./messages.js";
import { counted } from "./words.js";

/** The package's `refusedSize()`. `tools/page.mjs` defines it. */
declare const REFUSED_SIZE: number;

const DEFAULT_HASH: Hash = "hemera-0.4";
const ROOT_LINE = /^(Conformance-Root:)?\s*(\S+)(?:\s+(hemera-0\.[34]))?$/i;

/** A root and its hash. A whole `Conformance-Root:` line settles both, and locks the menu. */
export class RootField {
  readonly #input: HTMLInputElement;
  readonly #menu: HTMLSelectElement;

  constructor(inputId: string, menuId: string, onChange: () => void) {
    this.#input = byId(inputId);
    this.#menu = byId(menuId);
    this.#input.addEventListener("input", onChange);
    this.#menu.addEventListener("change", onChange);
  }

  /** Reads the root, and brings the menu in step with it. */
  read(): ChosenRoot | null {
    const text = this.#input.value.trim();
    const [, heading, digest = text, namedHash] = ROOT_LINE.exec(text) ?? [];
    const settlesHash = heading !== undefined || namedHash !== undefined;
    // A hash that came with one line must not outlive that line.
    if (settlesHash || this.#menu.disabled) {
      this.#menu.value = namedHash?.toLowerCase() ?? DEFAULT_HASH;
    }
    this.#menu.disabled = settlesHash;
    return text === "" ? null : { digest, hash: this.#menu.value as Hash };
  }
}

/** Copies a file at once, since a browser refuses to read one that has since changed on disk. */
async function copy(file: File): Promise<ChosenFile> {
  try {
    const content = new Blob([await file.slice(0, REFUSED_SIZE).arrayBuffer()]);
    return { name: file.name, size: file.size, content };
  } catch (cause: unknown) {
    throw new Error("a chosen file cannot be read, or is a folder; choose it again", { cause });
  }
}

function describe({ name, size }: File): HTMLElement {
  return element("div", element("code", name), ` (${counted(size, "byte", "bytes")})`);
}

export class FileField {
  readonly #input: HTMLInputElement;
  readonly #list: HTMLElement;
  readonly #onChange: () => void;
  files: Promise<ChosenFile[]> = Promise.resolve([]);

  constructor(inputId: string, listId: string, onChange: () => void) {
    this.#input = byId(inputId);
    this.#list = byId(listId);
    this.#onChange = onChange;
    this.#input.addEventListener("change", (): void => {
      this.choose([...(this.#input.files ?? [])]);
      // A browser reports no change when the same path is chosen again, unless the control is empty.
      this.#input.value = "";
    });
  }

  /** Replaces the files. */
  choose(offered: readonly File[]): void {
    const files = this.#input.multiple ? offered : offered.slice(0, 1);
    const remove = element("button", "Remove");
    remove.addEventListener("click", (): void => {
      this.choose([]);
      this.#input.focus();
    });
    const names = element("div", ...files.map(describe));
    this.#list.replaceChildren(...(files.length === 0 ? [] : [names, remove]));
    this.files = Promise.all(files.map(copy));
    this.#onChange();
  }
}
