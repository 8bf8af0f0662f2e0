// Wording that the page and its worker share.

import type { Statement } from "./messages.js";

export function number(count: number): string {
  return count.toLocaleString("en");
}

export function counted(count: number, one: string, many: string): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** An error's message as a sentence. */
export function sentence(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}

export function couldNotTell(reason: string): Statement {
  return { tone: "unsure", title: "Could not tell", reason };
}
