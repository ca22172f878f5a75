// Ties the parts together. The address says what is shown, and through which filter.
import { readAddress, writeAddress } from "./address.js";
import { Chart } from "./chart.js";
import { noDetail, stepDetail } from "./detail.js";
import { byId, stepLinks } from "./dom.js";
import { Filter } from "./filter.js";
import { count } from "./format.js";
import { drawHeader } from "./header.js";
import { startKeys } from "./keys.js";
import { hasFailed, Session } from "./model.js";
import { sessionDetail, turnDetail } from "./net.js";
import { startTheme } from "./theme.js";
import { Timeline } from "./timeline.js";

/** Called by the last line of the joined script. */
export function main() {
  startTheme(byId("theme"));
  const session = new Session(JSON.parse(byId("data").textContent ?? ""));
  drawHeader(session.report);
  const viewer = new Viewer(session);
  viewer.listen();
  viewer.followAddress();
}

class Viewer {
  #filter;
  #input = /** @type {HTMLInputElement} */ (byId("filter"));
  #detail = byId("detail");
  #shown = "";

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.order = [...session.entries.values()];
    this.#filter = new Filter(session.report.steps);
    const pickFile = (/** @type {string} */ path) => {
      this.#input.value = this.#filter.path === path ? "" : `file:${path}`;
      this.#changeFilter("pushState");
    };
    this.chart = new Chart(byId("chart"), session, pickFile, (n) => this.#open(`step-${n}`));
    this.timeline = new Timeline(byId("timeline"), session);
  }

  listen() {
    addEventListener("hashchange", () => this.followAddress());
    document.addEventListener("click", (event) => {
      const link = event.target instanceof Element && event.target.closest("a");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#open(link.hash.slice(1));
    });
    this.#input.addEventListener("input", () => this.#changeFilter("replaceState"));
    for (const [id, option] of /** @type {const} */ ([["only-failed", "onlyFailed"], ["only-changes", "onlyChanges"]])) {
      byId(id).addEventListener("click", () => {
        this.#filter[option] = !this.#filter[option];
        this.#changeFilter("pushState");
      });
    }
    startKeys(this.#input, {
      move: (by) => this.#move(by),
      nextFailure: (by) => this.#nextFailure(by),
      clearFilter: () => {
        this.#emptyFilter();
        this.#changeFilter("replaceState");
      },
      leaveFilter: () => this.timeline.focus(),
    });
  }

  /** With nothing named in the address, the page opens on the last failing run, or else the last step. */
  followAddress() {
    const { steps } = this.session.report;
    const { shown, text, onlyFailed, onlyChanges } = readAddress();
    this.#input.value = text;
    Object.assign(this.#filter, { onlyFailed, onlyChanges });
    this.#applyFilter();
    const usual = steps.findLast((step) => step.test?.verdict === "fail") ?? steps.at(-1);
    this.#show(shown || `step-${usual?.n ?? ""}`);
    if (shown) this.#revealDetail();
  }

  /** Follows a link. The filter stays, unless it hides the step.
   * @param {string} shown */
  #open(shown) {
    const entry = this.session.entries.get(numberIn(shown, "step"));
    if (entry && !this.#filter.passes(entry)) {
      this.#emptyFilter();
      this.#applyFilter();
    }
    this.#show(shown);
    this.#record("pushState");
    this.#revealDetail();
  }

  /** On a phone the detail lies below the first screen. */
  #revealDetail() {
    if (matchMedia("(max-width: 800px)").matches) this.#detail.scrollIntoView();
  }

  /** @param {"pushState" | "replaceState"} how */
  #record(how) {
    const { onlyFailed, onlyChanges } = this.#filter;
    writeAddress({ shown: this.#shown, text: this.#input.value, onlyFailed, onlyChanges }, how);
  }

  get #selected() {
    return numberIn(this.#shown, "step");
  }

  /** @param {string} shown */
  #show(shown) {
    const focused = document.activeElement;
    const pagerButton = [...this.#detail.querySelectorAll(".pager button")].findIndex((element) => element === focused);
    const losesFocus = focused !== this.#detail && this.#detail.contains(focused);
    this.#shown = shown;
    const missing = shown === "step-" ? "The session has no step that can be read." : `The session has no ${shown.replace("-", " ")}.`;
    this.#detail.replaceChildren(this.#drawShown() ?? noDetail(missing));
    this.#detail.scrollTop = 0;
    this.timeline.select(this.#selected);
    this.timeline.markTurn(numberIn(shown, "turn"));
    this.chart.select(this.#selected);
    const pager = /** @type {HTMLElement | undefined} */ (this.#detail.querySelectorAll(".pager button")[pagerButton]);
    if (pager) pager.focus({ preventScroll: true });
    else if (losesFocus && this.#selected < 0) this.#detail.focus({ preventScroll: true });
    else if (losesFocus) this.timeline.focus();
  }

  #drawShown() {
    const entry = this.session.entries.get(this.#selected);
    if (entry) return stepDetail(this.session, entry, this.#filter, (by) => this.#move(by));
    if (this.#shown === "session") return sessionDetail(this.session, this.#filter);
    return turnDetail(this.session, numberIn(this.#shown, "turn"), this.#filter);
  }

  /** Stepping replaces the address, so that Back returns to the last link followed.
   * @param {import("./model.js").Entry | undefined} entry */
  #stepTo(entry) {
    if (!entry) return;
    this.#show(`step-${entry.step.n}`);
    this.#record("replaceState");
  }

  /** The matching steps before and after the chosen one. */
  #around() {
    const at = this.order.findIndex((entry) => entry.step.n === this.#selected);
    const matching = (/** @type {import("./model.js").Entry} */ entry) => this.#filter.passes(entry);
    return [this.order.slice(0, Math.max(0, at)).filter(matching), this.order.slice(at + 1).filter(matching)];
  }

  /** @param {number} by steps, or an infinity for either end */
  #move(by) {
    const [before, after] = this.#around();
    this.#stepTo(by < 0 ? before[Math.max(0, before.length + by)] : after[Math.min(after.length, by) - 1]);
  }

  /** @param {number} by 1 or -1; it wraps round */
  #nextFailure(by) {
    const [before, after] = this.#around();
    this.#stepTo([...after, ...before].filter((entry) => hasFailed(entry.step)).at(by < 0 ? -1 : 0));
  }

  #emptyFilter() {
    this.#filter.onlyFailed = this.#filter.onlyChanges = false;
    this.#input.value = "";
  }

  /** Also chooses a match, if the chosen step is none: the step whose number was typed, or else the first.
   * @param {"pushState" | "replaceState"} how */
  #changeFilter(how) {
    const matches = this.#applyFilter();
    const numbered = matches.find((entry) => this.#filter.words.includes(String(entry.step.n)));
    const stays = this.#selected < 0 || matches.some((entry) => entry.step.n === this.#selected);
    const next = numbered ?? (stays ? undefined : matches[0]);
    this.#show(next ? `step-${next.step.n}` : this.#shown);
    this.#record(how);
  }

  #applyFilter() {
    const filter = this.#filter;
    filter.parse(this.#input.value);
    const matches = this.order.filter((entry) => filter.passes(entry));
    const steps = filter.isEmpty ? undefined : new Set(matches.map((entry) => entry.step.n));
    const unsure = filter.path ? filter.unsure.map((step) => step.n).filter((n) => !steps?.has(n)) : [];
    byId("only-failed").setAttribute("aria-pressed", String(filter.onlyFailed));
    byId("only-changes").setAttribute("aria-pressed", String(filter.onlyChanges));
    byId("matches").textContent = steps ? `${steps.size.toLocaleString("en")} matching` : "";
    byId("unsure").hidden = unsure.length === 0;
    byId("unsure").replaceChildren(`The page cannot name every file of ${count(unsure.length, "step")}, which may match too: `, ...stepLinks(unsure.slice(0, 12)));
    this.timeline.show(steps);
    this.chart.show(steps, [...filter.words, filter.path.toLowerCase()].filter(Boolean));
    return matches;
  }
}

/** The N of "step-N" or "turn-N", or -1.
 * @param {string} shown
 * @param {"step" | "turn"} kind */
function numberIn(shown, kind) {
  return Number(new RegExp(`^${kind}-(\\d+)$`).exec(shown)?.[1] ?? -1);
}
