// The list of steps, by turn and branch.
import { el, mark, stepLink, viewLink } from "./dom.js";
import { clock } from "./format.js";
import { goneWords } from "./model.js";

export class Timeline {
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  /** @type {HTMLElement | undefined} */
  #current;
  #nothing = el("p", "nothing", "No step matches the filter.");

  /**
   * @param {HTMLElement} root
   * @param {import("./model.js").Session} session
   */
  constructor(root, session) {
    this.root = root;
    root.style.setProperty("--digits", String(String(session.report.steps.at(-1)?.n ?? 0).length));
    for (const section of session.report.sections) {
      const first = session.entries.get(section.rows[0].n ?? -1)?.step;
      const element = el("section", "", sectionHeading(section, first, session.net(section.turn ?? 0)?.standing));
      for (const row of section.rows) element.append(this.#row(row, session.entries.get(row.n ?? -1)?.step));
      fitSection(element);
      root.append(element);
    }
    this.#nothing.hidden = true;
    root.append(this.#nothing);
    new ResizeObserver(() => this.#reveal()).observe(root);
  }

  /**
   * @param {import("./model.js").Row} row
   * @param {import("./model.js").Step | undefined} step
   */
  #row(row, step) {
    const element = row.n === undefined ? el("div", "") : stepLink(row.n, "");
    element.className = row.depth ? "row nested" : "row";
    if (step?.standing) element.classList.add(step.standing);
    if (row.depth) element.style.setProperty("--depth", String(Math.min(row.depth, 4)));
    element.title = row.subject ?? "";
    element.append(
      el("span", "number", String(row.n ?? "·")),
      el("span", "label", row.label),
      el("span", "subject", row.subject),
      el("span", "marks", step?.restore?.limit && el("span", "mark warn", step.restore.limit), ...(row.marks ?? []).map(mark)),
    );
    if (row.n !== undefined) {
      // Tab stops at the chosen row alone; the arrow keys reach the others.
      element.tabIndex = -1;
      this.#rows.set(row.n, element);
    }
    return element;
  }

  /** @param {number} n */
  select(n) {
    const hadFocus = this.root.contains(document.activeElement);
    this.#current?.removeAttribute("aria-current");
    const row = this.#rows.get(n);
    // While no step is chosen, Tab still stops at the last one that was.
    if (!row) return;
    this.#current?.setAttribute("tabindex", "-1");
    this.#current = row;
    row.setAttribute("aria-current", "step");
    row.tabIndex = 0;
    if (hadFocus) this.focus();
    this.#reveal();
  }

  /** @param {number} turn the one whose heading is chosen, or 0 */
  markTurn(turn) {
    for (const name of this.root.querySelectorAll("a.turn")) name.parentElement?.classList.toggle("chosen", name.getAttribute("href") === `#turn-${turn}`);
  }

  focus() {
    this.#current?.focus({ preventScroll: true });
  }

  /** Scrolls the list alone: scrollIntoView would also move the page on a phone. */
  #reveal() {
    if (!this.#current || this.#current.hidden) return;
    const [row, list] = [this.#current.getBoundingClientRect(), this.root.getBoundingClientRect()];
    const margin = Math.min(2.5 * row.height, list.height / 3);
    if (row.bottom < list.top || row.top > list.bottom) this.root.scrollTop += row.top - list.top - list.height / 2;
    else this.root.scrollTop += Math.min(0, row.top - list.top - margin) + Math.max(0, row.bottom - list.bottom + margin);
  }

  /** @param {Set<number> | undefined} steps those to show, or undefined for all */
  show(steps) {
    for (const [n, row] of this.#rows) row.hidden = !!steps && !steps.has(n);
    for (const row of this.root.querySelectorAll("div.row")) row.toggleAttribute("hidden", !!steps);
    for (const section of this.root.querySelectorAll("section")) fitSection(section);
    this.#nothing.hidden = steps?.size !== 0;
    this.#reveal();
  }
}

/** Tells the styles how tall a section is while it is out of sight, and hides one with no row left.
 * @param {HTMLElement} section */
function fitSection(section) {
  section.hidden = !section.querySelector(".row:not([hidden])");
  section.style.setProperty("--rows", String(section.querySelectorAll(":scope > :not([hidden])").length));
}

/**
 * @param {import("./model.js").Section} section
 * @param {import("./model.js").Step | undefined} first
 * @param {import("./model.js").Standing | undefined} standing
 */
function sectionHeading({ turn, branch, from, prompt }, first, standing) {
  const forks = from !== undefined;
  if (!turn && !forks) return undefined;
  const fork = forks && stepLink(from);
  if (fork) fork.tabIndex = -1;
  const gone = goneWords(standing);
  const name = !!turn && viewLink(`turn-${turn}`, `Turn ${turn}`);
  // The keyboard reaches a turn from any of its steps.
  if (name) Object.assign(name, { className: "turn", tabIndex: -1 });
  const heading = el(
    "h2",
    "",
    name,
    (forks || branch !== "main") && el("span", "branch", `branch ${branch}`, forks && " from ", fork),
    el("span", "prompt", prompt),
    gone && el("span", "warn", gone),
    first && el("time", "", clock(first.time).slice(0, 5)),
  );
  heading.title = prompt ?? "";
  return heading;
}
