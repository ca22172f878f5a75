// Decides which steps the filter lets through.
import { hasFailed } from "./model.js";

/** @typedef {import("./model.js").Entry} FilteredEntry */

export class Filter {
  /** @type {Map<FilteredEntry, string>} */
  #texts = new Map();
  /** Every word must be somewhere in the step.
   * @type {string[]} */
  words = [];
  /** If set, the step must have changed this file. */
  path = "";
  onlyFailed = false;
  onlyChanges = false;

  /** "file:" takes the rest of the line as a path.
   * @param {string} text */
  parse(text) {
    const [, words, path] = /^(.*?)(?:(?:^|\s)file:(.*))?$/s.exec(text) ?? [];
    this.words = words.toLowerCase().split(/\s+/).filter(Boolean);
    this.path = path ?? "";
  }

  get isEmpty() {
    return this.words.length === 0 && !this.path && !this.onlyFailed && !this.onlyChanges;
  }

  /** @param {FilteredEntry} entry */
  passes(entry) {
    const { step } = entry;
    if ((this.onlyFailed && !hasFailed(step)) || (this.onlyChanges && !step.files_total)) return false;
    // Spaces around a path are a slip, unless the file's name has them.
    const names = [this.path, this.path.trim()];
    if (this.path.trim() && !step.files?.some((file) => names.includes(file.path) || names.includes(file.from ?? ""))) return false;
    return this.words.every((word) => this.#text(entry).includes(word));
  }

  /** @param {FilteredEntry} entry */
  #text(entry) {
    let text = this.#texts.get(entry);
    if (text === undefined) {
      const { step, row, section } = entry;
      text = [
        section.prompt, row.label, row.subject, row.marks, step.status, step.branch, step.agent, step.result, step.test?.failing,
        step.input?.map((field) => field.text),
        step.files?.flatMap((file) => [file.path, file.from, file.hunks]),
      ].flat().join("\n").toLowerCase();
      this.#texts.set(entry, text);
    }
    return text;
  }
}
