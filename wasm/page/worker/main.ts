// The worker's entry point. All that touches the verifier runs here, so that the page never freezes.

import { type Verified, init } from "../../js/development.js";
import type { Answer, Inputs, ListName, Rows, Service, Verdict } from "../messages.js";
import { detailsOf, rowsOfList } from "./details.js";
import { lookUp } from "./lookup.js";
import { judge } from "./verdict.js";

let accepted: Verified | undefined;

function release(): Verified {
  if (accepted === undefined) {
    throw new Error("no file has been accepted");
  }
  return accepted;
}

const service: Service = {
  async check(inputs: Inputs): Promise<Verdict> {
    await init();
    const { release, established = false, ...verdict } = await judge(inputs);
    accepted = release;
    return release === undefined ? verdict : { ...verdict, details: detailsOf(release, established) };
  },
  lookUp: async (text: string): Promise<Answer> => lookUp(release(), text),
  rows: async (list: ListName, start: number): Promise<Rows> => rowsOfList(release(), list, start),
};

interface Request {
  readonly name: keyof Service;
  readonly args: unknown[];
}

self.onmessage = async ({ data, ports: [port] }: MessageEvent<Request>): Promise<void> => {
  try {
    port?.postMessage({ reply: await Reflect.apply(service[data.name], service, data.args) });
  } catch (error: unknown) {
    port?.postMessage({ failure: error instanceof Error ? error.message : String(error) });
  }
};
