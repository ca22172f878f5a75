// Makes elements. Recorded text enters the page only here, and only as text nodes and attribute values.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {Array<Node | string>} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} className
 * @param {string} label
 * @param {() => void} action
 */
export function button(className, label, action) {
  const element = el("button", className, label);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {number} n
 * @param {string} [text]
 */
export function stepLink(n, text = `step ${n}`) {
  return viewLink(`step-${n}`, text);
}

/**
 * @param {string} shown as the address names it
 * @param {string} text
 */
export function viewLink(shown, text) {
  const link = el("a", "", text);
  link.href = `#${shown}`;
  return link;
}

/** "steps 3, 5", each a link.
 * @param {number[]} steps */
export function stepLinks(steps) {
  if (steps.length === 1) return [stepLink(steps[0])];
  return steps.flatMap((n, i) => [i ? ", " : "steps ", stepLink(n, String(n))]);
}

/** A command to type; a click selects all of it.
 * @param {string} line */
export function command(line) {
  return el("code", "command", line);
}

/**
 * @param {string} title
 * @param {Child} remark
 * @param {Child[]} children
 */
export function part(title, remark, ...children) {
  return el("section", "", el("h3", "", title, remark && el("span", "remark", remark)), ...children);
}

/** One of tm log's marks, whose first character says what kind it is.
 * @param {string} words */
export function mark(words) {
  /** @type {Record<string, string>} */
  const tones = { "✗": "bad", "✓": "good", "●": "change", "!": "warn", "?": "warn", "⊘": "warn", "■": "warn", "≈": "warn" };
  return el("span", `mark ${tones[words[0]] ?? "muted"}`, words);
}
