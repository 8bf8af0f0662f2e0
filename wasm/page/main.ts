// Keeps the verdict and the lookup in step with the page's inputs.

import { Checker } from "./checker.js";
import { byId } from "./dom.js";
import { FileField, RootField } from "./fields.js";
import type { Answer, Inputs } from "./messages.js";
import { showAnswer, showDetails, showVerdict } from "./view.js";
import { couldNotTell, sentence } from "./words.js";

const NO_ANSWER: Answer = { statements: [], tables: [] };

const onChange = (): void => void update({ liftLimits: false });
const root = new RootField("root", "hash", onChange);
const oldRoot = new RootField("old-root", "old-hash", onChange);
const file = new FileField("file", "chosen", onFileChange);
const oldFile = new FileField("old-file", "old-chosen", onFileChange);
const key = byId<HTMLInputElement>("key");

/** The worker for the inputs as they are now. */
let checker: Checker | undefined;
let turns = 0;

/** Gives the inputs, or names those that are missing. */
async function readInputs(liftLimits: boolean): Promise<Inputs | string[]> {
  const [later, earlier] = [root.read(), oldRoot.read()];
  const [files, [earlierFile = null]] = await Promise.all([file.files, oldFile.files]);
  const missing = [
    ...(later === null ? ["a root"] : []),
    ...(files.length === 0 ? ["a file"] : []),
    ...(earlier === null && earlierFile !== null ? ["the earlier root"] : []),
  ];
  if (later === null || missing.length > 0) {
    return missing;
  }
  return { root: later, files, oldRoot: earlier, oldFile: earlierFile, liftLimits };
}

function forgetVerdict(): void {
  checker?.stop();
  checker = undefined;
  showVerdict({ tone: "waiting", title: "Checking", reason: "" });
  showAnswer(NO_ANSWER);
  byId("details").replaceChildren();
  byId("lookup").hidden = true;
  byId("lift-limits").hidden = true;
}

async function check(inputs: Inputs): Promise<void> {
  checker = new Checker();
  const verdict = await checker.ask("check", inputs);
  showVerdict(verdict);
  byId("lift-limits").hidden = !verdict.isOverLimit;
  if (verdict.details !== undefined) {
    showDetails(checker, verdict.details);
    byId("lookup").hidden = false;
    await lookUp();
  }
}

/** The old verdict goes at once, and only the newest inputs' verdict is shown. */
async function update({ liftLimits }: Pick<Inputs, "liftLimits">): Promise<void> {
  const turn = ++turns;
  forgetVerdict();
  try {
    const inputs = await readInputs(liftLimits);
    if (turn !== turns) {
      return;
    }
    if (Array.isArray(inputs)) {
      showVerdict({ tone: "waiting", title: "Nothing checked yet", reason: `Give ${inputs.join(" and ")}.` });
    } else {
      await check(inputs);
    }
  } catch (error: unknown) {
    if (turn === turns) {
      showVerdict(couldNotTell(sentence(error)));
    }
  }
}

/** On a phone, the verdict would otherwise appear below the screen. */
async function onFileChange(): Promise<void> {
  await update({ liftLimits: false });
  byId("verdict").scrollIntoView({ block: "nearest" });
}

async function lookUp(): Promise<void> {
  const text = key.value;
  showAnswer(NO_ANSWER);
  if (checker === undefined || text.trim() === "") {
    return;
  }
  const failed = (error: unknown): Answer => ({ statements: [couldNotTell(sentence(error))], tables: [] });
  const answer = await checker.ask("lookUp", text).catch(failed);
  if (text === key.value) {
    showAnswer(answer);
  }
}

key.addEventListener("input", lookUp);
byId("lift-limits").addEventListener("click", (): void => void update({ liftLimits: true }));
// A file dropped anywhere counts, and never makes the browser leave the page.
document.addEventListener("dragover", (event: DragEvent): void => event.preventDefault());
document.addEventListener("drop", (event: DragEvent): void => {
  const dropped = [...(event.dataTransfer?.files ?? [])];
  if (dropped.length > 0) {
    event.preventDefault();
    const field = byId("earlier").contains(event.target as Node) ? oldFile : file;
    field.choose(dropped);
  }
});
onChange();
