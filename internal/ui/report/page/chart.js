// The overview: turns, test results and the map of files against steps.
import { button, byId, el } from "./dom.js";
import { count } from "./format.js";
import { Axis, changeSymbol, fileLane, numberLane, testLane, turnLane } from "./lanes.js";
import { filesOf, goneWords } from "./model.js";

/** How many files are drawn at a time. */
const filesAtOnce = 100;

export class Chart {
  #axis = new Axis(0, 0);
  #cursors = [el("div", "cursor"), el("div", "cursor")];
  #selected = -1;
  #limit = filesAtOnce;
  /** @type {Set<number> | undefined} */
  #matching;
  /** @type {string[]} */
  #words = [];

  /**
   * @param {HTMLElement} root
   * @param {import("./model.js").Session} session
   * @param {(path: string) => void} pickFile
   * @param {(n: number) => void} pickStep
   */
  constructor(root, session, pickFile, pickStep) {
    this.root = root;
    this.session = session;
    this.steps = session.report.steps;
    this.pickFile = pickFile;
    this.pickStep = pickStep;
    this.files = touchesByFile(this.steps);
    const legend = Object.entries({ A: "added", M: "modified", R: "renamed", D: "deleted" });
    if (this.files.length > 0) byId("legend").append(...legend.map(([change, word]) => el("span", "", changeSymbol(change), word)));
    for (const standing of /** @type {const} */ (["partly", "undone"])) {
      if (this.steps.some((step) => step.standing === standing)) byId("legend").append(el("span", "", changeSymbol("M", standing), goneWords(standing)));
    }
    root.addEventListener("keydown", (event) => this.#moveFocus(event));
    new ResizeObserver(() => this.#laneWidth() !== this.#axis.width && this.#draw()).observe(root);
    this.#draw();
  }

  /** Marks a step, and scrolls to its files.
   * @param {number} n */
  select(n) {
    this.#selected = n;
    this.#markSelected();
    if (this.#selectedPath() && !this.root.querySelector(".touched")) this.#draw();
    const fixedHeight = this.root.firstElementChild?.clientHeight ?? 0;
    const room = this.root.clientHeight - fixedHeight;
    const lanes = [...this.root.querySelectorAll(".touched")].map((name) => /** @type {HTMLElement} */ (name));
    const inSight = (/** @type {HTMLElement} */ lane) => lane.offsetTop >= this.root.scrollTop && lane.offsetTop + lane.offsetHeight <= this.root.scrollTop + room;
    if (lanes.length > 0 && !lanes.some(inSight)) this.root.scrollTop = lanes[0].offsetTop - 2 * lanes[0].offsetHeight;
  }

  /** @returns {HTMLElement[]} */
  #names() {
    return [...this.root.querySelectorAll("button")].filter((name) => name.matches(".name"));
  }

  /** Tab stops at one name, since a hundred would bar the way to the timeline. Up and down reach the others.
   * @param {KeyboardEvent} event */
  #moveFocus(event) {
    const names = this.#names();
    const at = names.findIndex((name) => name === event.target);
    const by = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    if (at < 0 || !by) return;
    event.preventDefault();
    event.stopPropagation();
    if (!names[at + by]) return;
    [names[at].tabIndex, names[at + by].tabIndex] = [-1, 0];
    names[at + by].focus();
  }

  #selectedPath() {
    return this.session.entries.get(this.#selected)?.step.files?.[0].path;
  }

  #markSelected() {
    const n = this.#selected;
    const index = this.steps.findIndex((step) => step.n === n);
    for (const cursor of this.#cursors) {
      cursor.hidden = index < 0;
      cursor.style.translate = `${this.#axis.x(index)}px`;
    }
    const paths = new Set(index < 0 ? [] : filesOf(this.steps[index]).map((file) => file.path));
    for (const name of this.root.querySelectorAll("button.name")) name.classList.toggle("touched", paths.has(name.textContent ?? ""));
  }

  /** Keeps the files that the matching steps changed, and puts those that the words name first.
   * @param {Set<number> | undefined} steps
   * @param {string[]} words */
  show(steps, words) {
    [this.#matching, this.#words, this.#limit] = [steps, words, filesAtOnce];
    this.#draw();
  }

  #laneWidth() {
    return Math.max(0, this.root.clientWidth - parseFloat(getComputedStyle(this.root).getPropertyValue("--names")));
  }

  #draw() {
    const axis = (this.#axis = new Axis(this.steps.length, this.#laneWidth()));
    const runs = this.steps.flatMap((step, index) => (step.test ? index : []));
    const runsThat = (/** @type {string} */ verdict) => count(this.steps.filter((step) => step.test?.verdict === verdict).length, "run");
    const tests = el("span", "name tests", el("span", "", `↑ ${runsThat("pass")} passed`), el("span", "", `↓ ${runsThat("fail")} failed`));
    const everyStep = [...this.steps.keys()];
    const hasBands = this.steps.some((step) => step.turn || step.branch !== "main");
    const fixed = el(
      "div",
      "fixed",
      this.#lane(el("span", "name", "Steps"), numberLane(axis, this.steps), everyStep),
      hasBands && this.#lane(el("span", "name", "Turns"), turnLane(axis, this.steps), everyStep),
      runs.length > 0 ? this.#lane(tests, testLane(axis, this.steps), runs) : emptyLane("Tests", "No test run is recorded."),
      this.#cursors[0],
    );
    const scrolled = this.root.scrollTop;
    const focused = this.#names().find((name) => name === document.activeElement)?.textContent;
    this.root.replaceChildren(fixed, el("div", "files", ...this.#fileLanes(), this.#cursors[1]));
    this.root.scrollTop = scrolled;
    const stop = this.#names().find((name) => name.textContent === focused) ?? this.#names()[0];
    stop?.setAttribute("tabindex", "0");
    if (focused) stop?.focus({ preventScroll: true });
    this.#markSelected();
  }

  #fileLanes() {
    const matching = this.#matching;
    const isNamed = (/** @type {string} */ path) => Number(this.#words.some((word) => path.toLowerCase().includes(word)));
    const files = this.files
      .filter(([, touches]) => !matching || touches.some(({ index }) => matching.has(this.steps[index].n)))
      .toSorted(([a], [b]) => isNamed(b) - isNamed(a));
    if (files.length === 0) return [emptyLane("Files", matching ? "No matching step changed a file." : "No file was changed.")];
    const selectedPath = this.#selectedPath();
    const drawn = files.filter(([path], i) => i < this.#limit || path === selectedPath);
    /** @type {HTMLElement[]} */
    const lanes = drawn.map(([path, touches]) => {
      const name = button("name", "", () => this.pickFile(path));
      name.append(el("bdi", "", path));
      name.title = `${path}: show its ${count(touches.length, "step")}`;
      name.tabIndex = -1;
      return this.#lane(name, fileLane(this.#axis, touches), touches.map((touch) => touch.index));
    });
    const rest = files.length - lanes.length;
    const showMore = () => {
      this.#limit += filesAtOnce;
      this.#draw();
    };
    return rest > 0 ? [...lanes, button("more", `Show more (${count(rest, "file")} left)`, showMore)] : lanes;
  }

  /**
   * @param {HTMLElement} name
   * @param {SVGElement} drawing
   * @param {number[]} indexes the steps that have a mark, of which a click picks the nearest
   */
  #lane(name, drawing, indexes) {
    const track = el("div", "track", drawing);
    const nearest = (/** @type {MouseEvent} */ event) => {
      const at = this.#axis.index(event.clientX - track.getBoundingClientRect().left);
      return this.steps[indexes.reduce((best, index) => (Math.abs(index - at) < Math.abs(best - at) ? index : best))].n;
    };
    if (indexes.length > 0) {
      track.addEventListener("click", (event) => this.pickStep(nearest(event)));
      track.addEventListener("mousemove", (event) => {
        const row = this.session.entries.get(nearest(event))?.row;
        track.title = [`Step ${row?.n}`, row?.label, row?.subject, row?.marks].flat().filter(Boolean).join("  ");
      });
    }
    return el("div", "lane", name, track);
  }
}

/**
 * @param {string} name
 * @param {string} words
 */
function emptyLane(name, words) {
  return el("div", "lane", el("span", "name", name), el("span", "muted blank", words));
}

/** The files that changed most often come first.
 * @param {import("./model.js").Step[]} steps */
function touchesByFile(steps) {
  /** @type {Map<string, import("./lanes.js").Touch[]>} */
  const files = new Map();
  steps.forEach((step, index) => {
    for (const { path, from, change } of filesOf(step)) {
      for (const name of from ? [path, from] : [path]) {
        if (!files.has(name)) files.set(name, []);
        files.get(name)?.push({ index, change, standing: step.standing });
      }
    }
  });
  return [...files].toSorted(([, a], [, b]) => b.length - a.length);
}
