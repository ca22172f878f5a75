// Changed files and their diffs.
import { command, el, part } from "./dom.js";
import { count } from "./format.js";

/** How many files beyond a step's own list the filter may bring in. */
const mostBroughtIn = 200;

/** The files that the filter names come first, and open.
 * @param {string} title
 * @param {Pick<import("./model.js").Step, "files" | "more_files" | "files_total">} changes
 * @param {string} whole the command that shows them all
 * @param {import("./filter.js").Filter} filter
 */
export function changesPart(title, { files: listed = [], more_files: more = [], files_total: total }, whole, filter) {
  if (!total) return undefined;
  const isNamed = (/** @type {import("./model.js").ChangedFile} */ file) => filter.names(file);
  const named = [...listed.filter(isNamed), ...more.filter(isNamed).slice(0, mostBroughtIn)];
  const files = [...named, ...listed.filter((file) => !isNamed(file))];
  const unlisted = total - files.length;
  const cut = files.filter((file) => file.cut).length;
  const omissions = [cut > 0 && `cuts ${count(cut, "diff")} short`, unlisted > 0 && `leaves out ${count(unlisted, "file")}`].filter(Boolean);
  let linesLeft = 2100;
  const fitsOpen = (/** @type {import("./model.js").ChangedFile} */ file) => (linesLeft -= file.hunks?.split("\n").length ?? 0) >= 0;
  return part(
    title,
    count(total, "file"),
    omissions.length > 0 && el("p", "notice cut", `To stay quick, this page ${omissions.join(" and ")}. See it all with `, command(whole)),
    ...files.map((file, i) => fileCard(file, i < Math.min(10, named.length || 10) && fitsOpen(file))),
  );
}

/**
 * @param {import("./model.js").ChangedFile} file
 * @param {boolean} open
 */
function fileCard({ change, path, from, note, hunks, cut, added, removed }, open) {
  /** @type {Record<string, string>} */
  const words = { A: "added", M: "modified", D: "deleted", R: "renamed" };
  const title = [
    el("span", `letter change-${change}`, words[change] ?? change),
    el("span", "path", from && `${from} → `, path),
    el("span", "remark", note, cut && !hunks && !note && "diff left out"),
    !!added && el("span", "good", `+${added.toLocaleString("en")}`),
    !!removed && el("span", "bad", `−${removed.toLocaleString("en")}`),
  ];
  if (!hunks) return el("div", "card", el("div", "title", ...title));
  const card = el("details", "card", el("summary", "title", ...title));
  // A closed diff is drawn when it is first opened.
  const draw = () => {
    if (card.open && card.childElementCount === 1) card.append(hunkLines(cut ? `${hunks}\\ Cut short\n` : hunks));
  };
  card.addEventListener("toggle", draw);
  card.open = open;
  draw();
  return card;
}

/** @param {string} hunks of a unified diff */
export function hunkLines(hunks) {
  const lines = hunks.split("\n").slice(0, -1);
  const table = el("div", "hunks");
  let [before, after] = [0, 0];
  lines.forEach((line, i) => {
    const [sign, text] = [line[0], line.slice(1)];
    const heading = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (heading) {
      [before, after] = [Number(heading[1]), Number(heading[2])];
      if (i > 0) table.append(el("div", "gap", "⋯"));
    } else if (sign === "\\") {
      before += Number(/^ (\d+) more removed/.exec(text)?.[1] ?? 0);
      after += Number(/^ (\d+) more added/.exec(text)?.[1] ?? 0);
      table.append(el("div", "gap", text.trim()));
    } else {
      table.append(
        el(
          "div",
          sign === "+" ? "line added" : sign === "-" ? "line removed" : "line",
          el("span", "gutter", sign !== "+" && String(before++)),
          el("span", "gutter", sign !== "-" && String(after++)),
          el("span", "sign", sign === "-" ? "−" : sign),
          el("span", "code", ...highlight(text, counterpart(lines, i))),
        ),
      );
    }
  });
  return table;
}

/** The other version of a line, where just one line replaced just one.
 * @param {string[]} lines
 * @param {number} i */
function counterpart(lines, i) {
  const first = lines[i][0] === "-" ? i : i - 1;
  const [above, removed, added, below] = [-1, 0, 1, 2].map((offset) => lines[first + offset]?.[0]);
  if (removed !== "-" || added !== "+" || above === "-" || below === "+") return undefined;
  return lines[first === i ? i + 1 : first].slice(1);
}

/** Marks the words in which text differs from other.
 * @param {string} text
 * @param {string | undefined} other */
function highlight(text, other) {
  if (other === undefined) return [text];
  const [mine, theirs] = [text, other].map((line) => line.match(/\w+|\W/gu) ?? []);
  const most = Math.min(mine.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && mine[start] === theirs[start]) start++;
  while (start + end < most && mine.at(-1 - end) === theirs.at(-1 - end)) end++;
  if (start + end === 0) return [text];
  const stop = mine.length - end;
  return [mine.slice(0, start).join(""), el("mark", "", mine.slice(start, stop).join("")), mine.slice(stop).join("")];
}
