// Everything about the chosen step.
import { changesPart } from "./diff.js";
import { button, command, el, mark, part, stepLink, stepLinks, viewLink } from "./dom.js";
import { clock, count, duration } from "./format.js";
import { goneWords } from "./model.js";
import { suspectsPart } from "./suspects.js";

/**
 * @param {import("./model.js").Session} session
 * @param {import("./model.js").Entry} entry
 * @param {import("./filter.js").Filter} filter
 * @param {(by: number) => void} move
 */
export function stepDetail(session, { step, row, section }, filter, move) {
  const ref = session.ref(step.n);
  const notes = step.snapshot_notes ?? [];
  const isWarning = (/** @type {string} */ note) => /^[!≈]/.test(note);
  const blamed = session.blamedFor(step.n).slice(0, 12);
  const gone = goneWords(step.standing);
  const plainNotes = notes.filter((note) => !isWarning(note));
  return el(
    "div",
    "step",
    el(
      "header",
      "",
      el("h2", "", stepLink(step.n, `Step ${step.n}`), el("span", "label", row.label)),
      el("p", "subject", row.subject),
      el("div", "pager", button("", "Previous", () => move(-1)), button("", "Next", () => move(1))),
    ),
    factsLine(step, row),
    section.prompt && el("blockquote", "", el("span", "muted", "Prompt "), section.prompt),
    gone && el("p", "notice", `This step's changes were ${gone} later.`),
    restoreLine(step.restore),
    ...notes.filter(isWarning).map((note) => el("p", "notice", note.replace(/^! none:/, "! no snapshot:"))),
    blamed.length > 0 && el("p", "notice", "This step changed the first suspect of the failure in ", ...stepLinks(blamed), "."),
    session.entries.size === 1 && step.kind === "baseline" && el("p", "nothing", "The session has only its baseline: no call is recorded yet."),
    failingPart(step.test),
    suspectsPart(session, step),
    changesPart(step.kind === "external" ? "Changed by no recorded call" : "Changed", step, `tm show ${ref} --patch`, filter),
    skippedPart(step, ref),
    step.text_cut && el("p", "notice cut", "To stay quick, this page cuts the input or result short. See it all with ", command(`tm show ${ref}`)),
    step.input && part("Input", step.lossy && "masked or cut when recorded", inputFields(step.input)),
    step.result && part("Result", step.result_lossy && "masked or cut when recorded", el("pre", "card", step.result.trimEnd())),
    plainNotes.length > 0 && part("Snapshot", undefined, ...plainNotes.map((note) => el("p", "snapshot", note))),
  );
}

/** @param {string} words */
export function noDetail(words) {
  return el("p", "nothing", words);
}

/**
 * @param {import("./model.js").Step} step
 * @param {import("./model.js").Row} row
 */
function factsLine(step, row) {
  const marks = row.marks ?? [];
  const forked = step.parent !== undefined && step.parent !== step.n - 1;
  const facts = [
    ...marks.map(mark),
    !!step.exit && !marks.includes(`✗ exit ${step.exit}`) && `exit ${step.exit}`,
    clock(step.time),
    !!step.duration_ms && `took ${duration(step.duration_ms)}`,
    !!step.turn && viewLink(`turn-${step.turn}`, `turn ${step.turn}`),
    step.branch !== "main" && `branch ${step.branch}`,
    forked && el("span", "", "from ", stepLink(step.parent ?? 0)),
    step.agent && `by subagent ${step.agent}`,
    step.cwd && `in ${step.cwd}`,
  ];
  return el("p", "facts", ...facts.map((fact) => fact && el("span", "", fact)));
}

/** @param {import("./model.js").Restore | undefined} restore */
function restoreLine({ to, before, reverts, limit } = {}) {
  const scope = limit ? el("strong", "", `, ${limit}`) : "";
  if (reverts) return el("p", "went-back", "Took out ", ...stepLinks(reverts), scope, ".");
  if (to !== undefined) return el("p", "went-back", before ? "Went back to before " : "Went back to ", stepLink(to), scope, ".");
  return limit && el("p", "went-back", "Went back", scope, ".");
}

/** @param {import("./model.js").Test | undefined} test */
function failingPart(test) {
  if (!test?.failing && !test?.message) return undefined;
  const names = (test.failing ?? []).map((name) => el("li", "", el("span", "bad", "✗ "), name));
  const more = (test.failed ?? 0) - names.length;
  return part(
    "Failing tests",
    test.runner,
    names.length > 0 && el("ul", "names", ...names, more > 0 && el("li", "muted", `and ${more} more`)),
    // The whole text is in the result below.
    test.message && el("pre", "card", test.message.trimEnd().split("\n").slice(0, 8).join("\n")),
  );
}

/**
 * @param {import("./model.js").Step} step
 * @param {string} ref
 */
function skippedPart({ skipped = [], skipped_total: total = 0 }, ref) {
  if (total === 0) return undefined;
  const more = total - skipped.length;
  return part(
    "Not covered",
    `${count(total, "path")} that the snapshot does not hold`,
    el(
      "ul",
      "names",
      ...skipped.map(({ path, reason }) => el("li", "", el("span", "warn", "! "), path, el("span", "muted", ` (${reason})`))),
      more > 0 && el("li", "muted", `and ${more} more: `, command(`tm show ${ref}`)),
    ),
  );
}

/** @param {{name: string, text: string}[]} fields */
function inputFields(fields) {
  const rows = fields.flatMap(({ name, text }) => [el("dt", "", name), el("dd", "", text.trimEnd() || el("span", "muted", "(empty)"))]);
  return el("dl", "card", ...rows);
}
