// The data that report.go writes, and the indexes over it.

/**
 * @typedef {{project: string, session: string, short_id: string, host?: string, written: string, live: boolean,
 *   unreadable?: number, steps_cut: number, sections: Section[], steps: Step[], prompts: boolean,
 *   last_test?: {step: number, verdict: string, caveats?: string[]}, net: Net, turns?: Net[]}} Report
 * @typedef {"kept" | "undone" | "partly"} Standing
 * @typedef {{turn?: number, first: number, last: number, standing?: Standing, files?: ChangedFile[], files_total?: number,
 *   note?: string}} Net
 * @typedef {{to?: number, before?: boolean, reverts?: number[], limit?: string}} Restore
 * @typedef {{turn?: number, prompt?: string, branch: string, from?: number, rows: Row[]}} Section
 * @typedef {{n?: number, depth?: number, label: string, subject?: string, marks?: string[]}} Row
 * @typedef {{n: number, parent?: number, branch: string, turn?: number, agent?: string, time: string,
 *   kind: string, status: string, exit?: number, duration_ms?: number, cwd?: string,
 *   input?: {name: string, text: string}[], result?: string, text_cut?: boolean, lossy?: boolean, result_lossy?: boolean,
 *   files?: ChangedFile[], files_total?: number, skipped?: {path: string, reason: string}[], skipped_total?: number,
 *   more_files?: ChangedFile[], standing?: Standing, restore?: Restore,
 *   snapshot_notes?: string[], test?: Test, why?: Why, unranked?: string}} Step
 * @typedef {{path: string, change: string, from?: string, hunks?: string, added?: number, removed?: number,
 *   cut?: boolean, note?: string}} ChangedFile
 * @typedef {{runner?: string, verdict: string, passed?: number, failed?: number, skipped?: number, failing?: string[],
 *   message?: string}} Test
 * @typedef {{since: number, since_passed: boolean, displaced?: boolean, changed: number, suspects: Suspect[],
 *   fixed_by?: number[], fixed_run?: number, fix_known?: boolean}} Why
 * @typedef {{path: string, line?: number, steps: number[], steps_total: number, evidence: string[], hunk?: string}} Suspect
 * @typedef {{step: Step, row: Row, section: Section}} Entry
 */

export class Session {
  /** @param {Report} report */
  constructor(report) {
    this.report = report;
    const steps = new Map(report.steps.map((step) => [step.n, step]));
    /** The steps by number, in the timeline's order: a subagent's follow the call that started it.
     * @type {Map<number, Entry>} */
    this.entries = new Map();
    for (const section of report.sections) {
      for (const row of section.rows) {
        const step = steps.get(row.n ?? -1);
        if (step) this.entries.set(step.n, { step, row, section });
      }
    }
  }

  /** What a turn changed, if it changed anything.
   * @param {number} turn */
  net(turn) {
    return this.report.turns?.find((net) => net.turn === turn);
  }

  /** Names a step for tm, whichever session is the latest by then.
   * @param {number} n */
  ref(n) {
    return `${this.report.short_id}:${n}`;
  }

  /** The failing runs whose first suspect is a file that this step changed.
   * @param {number} n */
  blamedFor(n) {
    return this.report.steps.filter((run) => run.n !== n && run.why?.suspects[0]?.steps.includes(n)).map((run) => run.n);
  }
}

/** All of a step's files that the page knows.
 * @param {Step} step */
export function filesOf({ files = [], more_files: more }) {
  return more ? [...files, ...more] : files;
}

/** Words for changes that were taken out, and none for those that stand.
 * @param {Standing | undefined} standing */
export function goneWords(standing) {
  return standing === "undone" ? "undone" : standing === "partly" ? "partly undone" : undefined;
}

/** Agrees with tm log --failed.
 * @param {Step} step */
export function hasFailed(step) {
  return ["error", "denied", "interrupted"].includes(step.status) || step.test?.verdict === "fail";
}
