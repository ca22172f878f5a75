// Draws the chart's lanes, which share one axis: the steps, in order.
import { svg } from "./dom.js";

/** @typedef {{index: number, change: string, standing?: string}} Touch A change to a file, by the step's place on the axis. */

export class Axis {
  /**
   * @param {number} steps
   * @param {number} width in pixels
   */
  constructor(steps, width) {
    this.width = width;
    /** A short session is not stretched across the page. */
    this.pitch = Math.min(96, (width - 8) / Math.max(1, steps));
  }

  /** @param {number} index */
  x(index) {
    return Math.round(4 + (index + 0.5) * this.pitch);
  }

  /** @param {number} x */
  index(x) {
    return (x - 4) / this.pitch - 0.5;
  }

  /** Half the width of a mark.
   * @param {number} most */
  radius(most) {
    return Math.max(1, Math.min(most, Math.floor(this.pitch / 2) - 1));
  }
}

/** The steps' numbers, as many as fit.
 * @param {Axis} axis
 * @param {import("./model.js").Step[]} steps */
export function numberLane(axis, steps) {
  const least = (textWidth(String(steps.at(-1)?.n)) + 12) / axis.pitch;
  const every = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(Math.max(1, least)))).find((n) => n >= least) ?? 1;
  const numbers = steps.flatMap(({ n }, index) => {
    const x = axis.x(index);
    return n % every === 0 && x + textWidth(String(n)) / 2 < axis.width + 5 ? svg("text", { class: "tick", x, y: 12 }, String(n)) : [];
  });
  return svg("svg", { width: axis.width, height: 17, "aria-hidden": "true" }, ...numbers);
}

/** A band for each turn, named where there is room.
 * @param {Axis} axis
 * @param {import("./model.js").Step[]} steps */
export function turnLane(axis, steps) {
  const lane = svg("svg", { width: axis.width, height: 20, "aria-hidden": "true" });
  const bands = [];
  for (let start = 0, end = 1; start < steps.length; start = end++) {
    const { turn, branch } = steps[start];
    while (end < steps.length && steps[end].turn === turn && steps[end].branch === branch) end++;
    const [x, width] = [axis.x(start - 0.5), axis.x(end - 0.5) - axis.x(start - 0.5)];
    if (!turn && branch === "main") continue;
    bands.push({ turn, branch, x, width, steps: end - start });
    lane.append(svg("rect", { class: branch === "main" ? "band" : "band branched", x, y: 2, width: Math.max(1, width - 2), height: 16, rx: 3 }));
  }
  // Where the bands are narrower than their numbers only some are numbered, so the widest choose first.
  /** @type {{turn?: number, from: number, to: number}[]} */
  const taken = [];
  for (const { turn, branch, x, width } of bands.toSorted((a, b) => b.steps - a.steps)) {
    const full = [turn && `turn ${turn}`, branch !== "main" && branch].filter(Boolean).join(" · ");
    const name = [full, turn ? `turn ${turn}` : ""].find((text) => textWidth(text) < width) ?? String(turn ?? "");
    const spills = textWidth(name) >= width;
    const from = Math.min(x, axis.width - textWidth(name));
    const to = from + (spills ? 1.5 : 1) * textWidth(name);
    if (!name || taken.some((other) => (from < other.to && other.from < to) || (spills && other.turn === turn))) continue;
    taken.push({ turn, from, to });
    lane.append(svg("text", { x: from + Math.min(5, width / 8), y: 14 }, name));
  }
  return lane;
}

/** Roughly, with its padding.
 * @param {string} text */
function textWidth(text) {
  return text.length * 6.5 + 10;
}

/** Passes stand above the line and failures hang below it, each in proportion to the most of its kind.
 * @param {Axis} axis
 * @param {import("./model.js").Step[]} steps */
export function testLane(axis, steps) {
  const [middle, reach, least] = [22, 19, 5];
  const most = (/** @type {"passed" | "failed"} */ kind) => steps.reduce((n, step) => Math.max(n, step.test?.[kind] ?? 0), 1);
  const [mostPassed, mostFailed] = [most("passed"), most("failed")];
  const r = axis.radius(5);
  const bar = (/** @type {number} */ x, /** @type {number} */ y, /** @type {number} */ height) => `M${x - r} ${y}h${2 * r}v${height}h${-2 * r}z`;
  const paths = { "partly-passed": "", passed: "", failed: "", undecided: "" };
  steps.forEach(({ test }, index) => {
    if (!test) return;
    const x = axis.x(index);
    const up = -Math.max(least, (reach * (test.passed ?? mostPassed)) / mostPassed);
    if (test.verdict === "pass") paths.passed += bar(x, middle - 1, up);
    else if (test.verdict !== "fail") paths.undecided += bar(x, middle - 2, 4);
    else {
      if (test.passed) paths["partly-passed"] += bar(x, middle - 1, up);
      paths.failed += bar(x, middle + 1, Math.max(least, (reach * (test.failed || 1)) / mostFailed));
    }
  });
  const rule = svg("path", { class: "rule", d: `M0 ${middle}h${axis.width}` });
  return svg("svg", { width: axis.width, height: 2 * middle, "aria-hidden": "true" }, rule, ...shapes(paths));
}

/**
 * @param {Axis} axis
 * @param {Touch[]} touches
 */
export function fileLane(axis, touches) {
  /** @type {Record<string, string>} */
  const paths = {};
  const r = Math.max(2, axis.radius(4));
  for (const { index, change, standing = "kept" } of touches) {
    const kind = `change-${change} ${standing}`;
    paths[kind] = (paths[kind] ?? "") + changeShape(change, axis.x(index), r);
  }
  const rule = svg("path", { class: "rule", d: `M0 9.5h${axis.width}` });
  return svg("svg", { width: axis.width, height: 19, "aria-hidden": "true" }, rule, ...shapes(paths));
}

/** @param {string} change */
export function changeSymbol(change, standing = "kept") {
  return svg("svg", { width: 12, height: 19, "aria-hidden": "true" }, ...shapes({ [`change-${change} ${standing}`]: changeShape(change, 6, 4) }));
}

/** Each kind of change has a shape of its own, as well as a colour.
 * @param {string} change
 * @param {number} x
 * @param {number} r */
function changeShape(change, x, r) {
  if (change === "A") return `M${x} 5l${r + 1} 9h${-2 * r - 2}z`;
  if (change === "D") return `M${x} 14l${r + 1} -9h${-2 * r - 2}z`;
  if (change === "R") return `M${x} 4.5l${r + 1} 5l${-r - 1} 5l${-r - 1} -5z`;
  return `M${x - r} 5.5h${2 * r}v8h${-2 * r}z`;
}

/** One path for all the marks of a class keeps the lanes light in a long session.
 * @param {Record<string, string>} paths */
function shapes(paths) {
  return Object.entries(paths).flatMap(([name, d]) => (d ? svg("path", { class: `shape ${name}`, d }) : []));
}
