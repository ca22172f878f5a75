// Ties the parts together. The address says which step is chosen.
import { Chart } from "./chart.js";
import { noDetail, stepDetail } from "./detail.js";
import { byId } from "./dom.js";
import { Filter } from "./filter.js";
import { drawHeader } from "./header.js";
import { startKeys } from "./keys.js";
import { hasFailed, Session } from "./model.js";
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
  #filter = new Filter();
  #input = /** @type {HTMLInputElement} */ (byId("filter"));
  #detail = byId("detail");
  #selected = -1;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.order = [...session.entries.values()];
    this.chart = new Chart(byId("chart"), session, (path) => this.#setFilter(this.#filter.path === path ? "" : `file:${path}`));
    this.timeline = new Timeline(byId("timeline"), session);
  }

  listen() {
    addEventListener("hashchange", () => this.followAddress());
    this.#input.addEventListener("input", () => this.#applyFilter());
    for (const [id, option] of /** @type {const} */ ([["only-failed", "onlyFailed"], ["only-changes", "onlyChanges"]])) {
      byId(id).addEventListener("click", () => {
        this.#filter[option] = !this.#filter[option];
        this.#applyFilter();
      });
    }
    startKeys(this.#input, {
      move: (by) => this.#move(by),
      nextFailure: (by) => this.#nextFailure(by),
      clearFilter: () => this.#clearFilter(),
      leaveFilter: () => this.timeline.focus(),
    });
  }

  /** With no step in the address, the page opens on the last failing run, or else the last step. */
  followAddress() {
    const { steps } = this.session.report;
    const named = /^#step-(\d+)$/.exec(location.hash)?.[1];
    const n = named ? Number(named) : (steps.findLast((step) => step.test?.verdict === "fail") ?? steps.at(-1))?.n;
    const entry = this.session.entries.get(n ?? -1);
    if (entry && !this.#filter.passes(entry)) this.#clearFilter();
    this.#select(n ?? -1);
    // On a phone the step lies below the first screen.
    if (named && matchMedia("(max-width: 800px)").matches) this.#detail.scrollIntoView();
  }

  /** @param {number} n */
  #select(n) {
    const entry = this.session.entries.get(n);
    const focused = document.activeElement;
    const pagerButton = [...this.#detail.querySelectorAll(".pager button")].findIndex((element) => element === focused);
    const losesFocus = focused !== this.#detail && this.#detail.contains(focused);
    this.#selected = n;
    const missing = n < 0 ? "The session has no step that can be read." : `The session has no step ${n}.`;
    this.#detail.replaceChildren(entry ? stepDetail(this.session, entry, (by) => this.#move(by)) : noDetail(missing));
    this.#detail.scrollTop = 0;
    this.timeline.select(n);
    this.chart.select(n);
    if (pagerButton >= 0) /** @type {HTMLElement} */ (this.#detail.querySelectorAll(".pager button")[pagerButton]).focus();
    else if (losesFocus) this.timeline.focus();
  }

  /** Stepping replaces the address, so that Back returns to the last link followed.
   * @param {import("./model.js").Entry | undefined} entry */
  #stepTo(entry) {
    if (!entry) return;
    this.#select(entry.step.n);
    try {
      history.replaceState(null, "", `#step-${entry.step.n}`);
    } catch {
      // Some browsers refuse when a held key repeats too quickly. The next step sets it.
    }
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

  #clearFilter() {
    this.#filter.onlyFailed = this.#filter.onlyChanges = false;
    this.#setFilter("");
  }

  /** @param {string} text */
  #setFilter(text) {
    this.#input.value = text;
    this.#applyFilter();
  }

  /** Also chooses the first match, if the chosen step is none. */
  #applyFilter() {
    const filter = this.#filter;
    filter.parse(this.#input.value);
    const matches = this.order.filter((entry) => filter.passes(entry));
    const steps = filter.isEmpty ? undefined : new Set(matches.map((entry) => entry.step.n));
    byId("only-failed").setAttribute("aria-pressed", String(filter.onlyFailed));
    byId("only-changes").setAttribute("aria-pressed", String(filter.onlyChanges));
    byId("matches").textContent = steps ? `${steps.size.toLocaleString("en")} matching` : "";
    this.timeline.show(steps);
    this.chart.show(steps, [...filter.words, filter.path.toLowerCase()].filter(Boolean));
    if (steps && !steps.has(this.#selected)) this.#stepTo(matches[0]);
  }
}
