// What the session, or one turn, changed in all.
import { changesPart } from "./diff.js";
import { el, stepLink } from "./dom.js";
import { count } from "./format.js";
import { goneWords } from "./model.js";

/**
 * @param {import("./model.js").Session} session
 * @param {import("./filter.js").Filter} filter
 */
export function sessionDetail(session, filter) {
  const { net, steps } = session.report;
  const gone = steps.filter((step) => goneWords(step.standing)).length;
  const notice = gone > 0 && el("p", "notice", `${count(gone, "step")} of this session ${gone === 1 ? "was" : "were"} undone, whole or in part.`);
  return el("div", "step", el("header", "", el("h2", "", "The whole session")), notice, ...netParts(session, net, filter));
}

/**
 * @param {import("./model.js").Session} session
 * @param {number} turn
 * @param {import("./filter.js").Filter} filter
 */
export function turnDetail(session, turn, filter) {
  const section = session.report.sections.find((each) => each.turn === turn);
  if (!section) return undefined;
  const net = session.net(turn);
  const gone = goneWords(net?.standing);
  return el(
    "div",
    "step",
    el("header", "", el("h2", "", `Turn ${turn}`)),
    section.prompt && el("blockquote", "", el("span", "muted", "Prompt "), section.prompt),
    gone && el("p", "notice", `This turn's changes were ${gone} later.`),
    ...netParts(session, net, filter),
  );
}

/**
 * @param {import("./model.js").Session} session
 * @param {import("./model.js").Net | undefined} net
 * @param {import("./filter.js").Filter} filter
 */
function netParts(session, net, filter) {
  if (net?.note) return [el("p", "notice", `The net change is not known: ${net.note}.`)];
  if (!net?.files_total) return [el("p", "nothing", net?.last ? "No net change: the files ended as they began." : "No file was changed.")];
  return [
    el("p", "facts", el("span", "", "From before ", stepLink(net.first), " to after ", stepLink(net.last))),
    changesPart("Net change", net, `tm diff ${session.ref(net.first)}^ ${session.ref(net.last)}`, filter),
  ];
}
