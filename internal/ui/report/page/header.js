// The line that sums the session up.
import { byId, el, stepLink, viewLink } from "./dom.js";
import { clock, count, day, duration } from "./format.js";

/** @param {import("./model.js").Report} report */
export function drawHeader(report) {
  const { steps, sections } = report;
  const [first, last] = [steps.at(0), steps.at(-1)];
  const turns = new Set(sections.flatMap((section) => section.turn ?? [])).size;
  const branches = new Set(steps.map((step) => step.branch)).size;
  const gaps = steps.filter((step) => step.snapshot_notes?.some((note) => note.startsWith("!"))).length;
  const facts = [
    `session ${report.short_id}${report.host ? ` by ${report.host}` : ""}`,
    first && last && `${day(first.time)}, ${clock(first.time).slice(0, 5)}`,
    first && last && first !== last && duration(Date.parse(last.time) - Date.parse(first.time)),
    count(steps.filter((step) => step.kind !== "baseline").length, "step"),
    turns > 0 && count(turns, "turn"),
    branches > 1 && count(branches, "branch"),
    report.live && `still live at ${clock(report.written).slice(0, 5)}`,
    viewLink("session", report.net.note ? "net change unknown" : `net change: ${count(report.net.files_total ?? 0, "file")}`),
    report.last_test && verdictLink(report.last_test),
    gaps > 0 && el("span", "warn", `! ${count(gaps, "step")} without a whole snapshot`),
    !!report.unreadable && el("span", "warn", `! ${count(report.unreadable, "unreadable line")} in the timeline`),
    report.steps_cut > 0 && `${count(report.steps_cut, "large step")} cut short`,
    turns > 0 && !report.prompts && "prompts left out (tm report --prompts includes them)",
  ];
  byId("project").textContent = report.project;
  byId("totals").append(...facts.flatMap((fact) => (fact ? el("span", "", fact) : [])));
}

/** @param {NonNullable<import("./model.js").Report["last_test"]>} run */
function verdictLink({ step, verdict, caveats }) {
  const passed = verdict === "pass";
  const [sign, tone] = !passed ? ["✗", "bad"] : caveats ? ["!", "warn"] : ["✓", "good"];
  const link = stepLink(step, `${sign} last test run ${passed ? "passed" : "failed"}${caveats ? `, but ${caveats.join("; ")}` : ""}`);
  link.className = tone;
  return link;
}
