// Decides which steps the filter lets through.
import { filesOf, hasFailed } from "./model.js";

/** @typedef {import("./model.js").Entry} FilteredEntry */

export class Filter {
  /** @type {Map<FilteredEntry, string>} */
  #texts = new Map();
  /** Every word must be the step's number, or somewhere in the step.
   * @type {string[]} */
  words = [];
  /** If set, the step must have changed a file of this name, or else one with this in its name. */
  path = "";
  #exact = false;
  onlyFailed = false;
  onlyChanges = false;

  /** @param {import("./model.js").Step[]} steps */
  constructor(steps) {
    this.known = new Set(steps.flatMap(filesOf).flatMap((file) => [file.path, file.from]));
    /** The steps with more files than the page can name, which the filter may miss. */
    this.unsure = steps.filter((step) => filesOf(step).length < (step.files_total ?? 0));
  }

  /** "file:" takes the rest of the line as a path.
   * @param {string} text */
  parse(text) {
    const [, words, path] = /^(.*?)(?:(?:^|\s)file:(.*))?$/s.exec(text) ?? [];
    this.words = words.toLowerCase().split(/\s+/).filter(Boolean);
    // Spaces around a path are a slip, unless the file's name has them.
    this.path = path && this.known.has(path) ? path : (path ?? "").trim();
    this.#exact = this.known.has(this.path);
  }

  /** Whether "file:" asks for this file.
   * @param {import("./model.js").ChangedFile} file */
  names({ path, from = "" }) {
    return !!this.path && [path, from].some((name) => (this.#exact ? name === this.path : name.toLowerCase().includes(this.path.toLowerCase())));
  }

  get isEmpty() {
    return this.words.length === 0 && !this.path && !this.onlyFailed && !this.onlyChanges;
  }

  /** @param {FilteredEntry} entry */
  passes(entry) {
    const { step } = entry;
    if ((this.onlyFailed && !hasFailed(step)) || (this.onlyChanges && !step.files_total)) return false;
    if (this.path && !filesOf(step).some((file) => this.names(file))) return false;
    return this.words.every((word) => word === String(step.n) || this.#text(entry).includes(word));
  }

  /** @param {FilteredEntry} entry */
  #text(entry) {
    let text = this.#texts.get(entry);
    if (text === undefined) {
      const { step, row, section } = entry;
      text = [
        section.prompt, row.label, row.subject, row.marks, step.status, step.branch, step.agent, step.result, step.test?.failing,
        step.input?.map((field) => field.text),
        filesOf(step).flatMap((file) => [file.path, file.from, file.hunks]),
      ].flat().join("\n").toLowerCase();
      this.#texts.set(entry, text);
    }
    return text;
  }
}
