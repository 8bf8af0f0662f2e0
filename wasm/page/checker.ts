// The page's end of one worker, which checks one set of inputs and then answers for it.

import type { Service } from "./messages.js";

/** The bundle of `worker/main.ts`. `tools/page.mjs` defines it. */
declare const WORKER_SCRIPT: string;

interface TrustedTypes {
  createPolicy<Rules>(name: string, rules: Rules): Rules;
}

const workerUrl: string = URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));
// Where the browser enforces trusted types, this is the one script address that the page may use.
const rules = { createScriptURL: (_: string): string => workerUrl };
const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
const policy = trustedTypes?.createPolicy("worker", rules) ?? rules;

type Reply<Name extends keyof Service> = Awaited<ReturnType<Service[Name]>>;

export class Checker {
  readonly #worker: Worker = new Worker(policy.createScriptURL(workerUrl));
  #isStopped = false;

  /** Once the checker is stopped, the promise never settles, so a late reply cannot be shown. */
  ask<Name extends keyof Service>(name: Name, ...args: Parameters<Service[Name]>): Promise<Reply<Name>> {
    const { port1: ours, port2: theirs } = new MessageChannel();
    return new Promise((resolve, reject): void => {
      this.#worker.onerror = (): void => {
        if (!this.#isStopped) {
          reject(new Error("the check stopped; reload the page"));
        }
      };
      ours.onmessage = ({ data }: MessageEvent<{ reply: Reply<Name> } | { failure: string }>): void => {
        ours.close();
        if (this.#isStopped) {
          return;
        }
        if ("reply" in data) {
          resolve(data.reply);
        } else {
          reject(new Error(data.failure));
        }
      };
      this.#worker.postMessage({ name, args }, [theirs]);
    });
  }

  /** Ends the work in progress, and gives its memory back. */
  stop(): void {
    this.#isStopped = true;
    this.#worker.terminate();
  }
}
