// What tm why makes of a failing run.
import { hunkLines } from "./diff.js";
import { command, el, part, stepLink, stepLinks } from "./dom.js";
import { count } from "./format.js";
import { goneWords } from "./model.js";

/**
 * @param {import("./model.js").Session} session
 * @param {import("./model.js").Step} run
 */
export function suspectsPart(session, { n, why, unranked }) {
  const ref = session.ref(n);
  if (unranked) return part("Suspects", "not ranked", el("p", "notice", `The ranking is missing: ${unranked}. Ask for it with `, command(`tm why ${ref}`)));
  if (!why) return undefined;
  const goneFixes = why.fixed_by?.filter((fix) => goneWords(session.entries.get(fix)?.step.standing)) ?? [];
  const any = why.suspects.length > 0;
  return part(
    "Suspects",
    any && "a ranking, not proof: nothing was run",
    el("p", "", ...changedSince(why), ...outcome(why)),
    goneFixes.length > 0 && el("p", "notice", "The fix was undone later, whole or in part: ", ...stepLinks(goneFixes), "."),
    why.displaced && el("p", "notice", "This step changed files after its tests ran, so they may have seen other files than these."),
    any && el("p", "", "Prove the cause with ", command(`tm why ${ref} --prove --yes`)),
    ...why.suspects.map(suspectCard),
  );
}

/** @param {import("./model.js").Why} why */
function changedSince({ changed, since, since_passed: passed, displaced }) {
  const lead = [changed ? count(changed, "file") : "No file", " changed since ", stepLink(since)];
  if (!passed) return [...lead, ". No earlier run of these tests passed in this session."];
  const advice = changed || displaced ? "" : " Suspect a flaky test, the environment, or a file that snapshots leave out.";
  return [...lead, `, where the tests passed.${advice}`];
}

/** @param {import("./model.js").Why} why */
function outcome({ fixed_by: fixes, fixed_run: run, fix_known: known }) {
  if (!run) return [];
  if (!fixes) return [" They passed in ", stepLink(run), " with no file changed, so they may be flaky."];
  if (!known) return [" They passed in ", stepLink(run), ", after ", ...stepLinks(fixes), ". What made them pass is not known."];
  return [" Fixed by ", ...stepLinks(fixes), ": they passed in ", stepLink(run), "."];
}

/**
 * @param {import("./model.js").Suspect} suspect
 * @param {number} index
 */
function suspectCard({ path, line, steps, steps_total: total, evidence, hunk }, index) {
  const by = steps.length > 0 ? stepLinks(steps) : ["no recorded step"];
  const card = el(
    "details",
    "card suspect",
    el(
      "summary",
      "title",
      el("span", "rank", String(index + 1)),
      el("span", "path", path, !!line && `:${line}`),
      el("span", "remark", ...by, total > steps.length && ` and ${total - steps.length} earlier`),
    ),
    evidence.length > 0 && el("ul", "evidence", ...evidence.map((words) => el("li", "", words))),
    hunk && hunkLines(hunk.replace(/^([-+])… (\d+) more$/gm, (_, sign, n) => `\\ ${n} more ${sign === "-" ? "removed" : "added"}`)),
  );
  card.open = index === 0;
  return card;
}
