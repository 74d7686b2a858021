// A citation, opened in its source. The URL names it while it is open, so that it can be reloaded and shared.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { amendQuery, here } from "./routing.js";
import { button, dialog, later, outsideLink, scrolling, warning } from "./widgets.js";
import { columnLetters, dotted, fileName, moment, place } from "./words.js";

export const sourceQuery = ({ artifact_id, locator, anchor }) => ({
  source: artifact_id,
  at: locator && JSON.stringify(locator),
  anchor,
});

export function openSource(cited) {
  amendQuery(sourceQuery(cited));
  reopenSource(dotted(fileName(cited), place(cited.locator)));
}

/** Opens the citation that the URL names, if there is one. */
export function reopenSource(title = "Source") {
  const { source: artifact_id, at, anchor } = here().query;
  if (!artifact_id || !at || document.querySelector("dialog.drawer[open]")) return;
  async function load() {
    const locator = JSON.parse(at);
    const excerpt = await post("/excerpt", { artifact_id, locator, anchor });
    drawer.ariaLabel = dotted(fileName(excerpt.passages[0]), place(excerpt.locator));
    fill(drawer.querySelector("h2"), drawer.ariaLabel);
    requestAnimationFrame(() =>
      drawer.querySelector("mark, td.cited, .page .cited")?.scrollIntoView({ block: "nearest" }),
    );
    return [
      hasMoved(locator, excerpt.locator) && warning(`the file has been edited. This text was at ${place(locator)}.`),
      h("p", outsideLink(excerpt.passages.find(({ cited }) => cited)?.link)),
      draw(excerpt),
    ];
  }
  const drawer = dialog(title, () => later(load()), "drawer");
  drawer.addEventListener("close", () => document.querySelector("dialog.drawer[open]") || amendQuery(sourceQuery({})));
}

const hasMoved = (before, now) => place(before) !== place(now);

/** `from` leaves out the passages that only lead up to the place, when those have been shown already. */
function draw({ passages, grid, pages, rest }, from = 0) {
  if (pages.length) return [pages.map(page), h("details", h("summary", "As text"), text(passages))];
  return [grid.length ? sheet(grid) : text(passages.slice(from)), rest && continuation(passages[0].artifact_id, rest)];
}

function continuation(artifact_id, locator) {
  const slot = h("div.stack", { tabindex: -1 });
  async function readOn() {
    const excerpt = await post("/excerpt", { artifact_id, locator });
    const first = excerpt.passages.findIndex(({ cited }) => cited);
    fill(slot, draw(excerpt, first)).focus({ preventScroll: true });
  }
  return fill(slot, button("Read on", readOn));
}

function text(passages) {
  const show = ({ heading, cited, speaker, role, time, locator, quote, mark }, index) => [
    heading && heading !== passages[index - 1]?.heading && h("h3", heading),
    h(
      "div.passage",
      { class: cited && "cited" },
      h("div.line", h("strong", speaker ?? role), h("span.quiet", dotted(role && moment(time), place(locator)))),
      h("p", mark ? marked(quote, mark) : quote),
    ),
  ];
  return h("div.stack", passages.map(show));
}

/** The server counts characters, where a string here counts their UTF-16 units. */
function marked(quote, [start, end]) {
  const slice = (...bounds) => [...quote].slice(...bounds).join("");
  return [slice(0, start), h("mark", slice(start, end)), slice(end)];
}

function page({ number, image, marks, left_out_pictures }) {
  const percent = (share) => `${100 * share}%`;
  const mark = ([left, top, right, bottom]) =>
    h("span.cited", {
      style: { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) },
    });
  return [
    h("div.page", h("img", { src: image, alt: `Page ${number}, with the passage marked` }), marks.map(mark)),
    left_out_pictures && h("p.quiet", "This page's pictures are left out, since they were not searched for secrets."),
  ];
}

/** Only the rows and columns that hold something are drawn, so the headings skip what is blank or hidden. */
function sheet(cells) {
  const ascending = (numbers) => [...new Set(numbers)].sort((a, b) => a - b);
  const columns = ascending(cells.map((cell) => cell.left));
  const byRow = Map.groupBy(cells, (cell) => cell.row);
  for (const [cell, ...others] of byRow.values()) {
    if (!others.length && cell.kind !== "number") cell.right = columns.at(-1); // a title runs on over blank cells
  }
  const cellAt = (row, column) => {
    const cell = byRow.get(row).find((each) => each.left <= column && column <= each.right);
    if (!cell) return h("td");
    const colspan = columns.filter((each) => cell.left <= each && each <= cell.right).length;
    return cell.left === column && h("td", { colspan, class: `${cell.kind} ${cell.cited ? "cited" : ""}` }, cell.text);
  };
  const line = (row) =>
    h(
      "tr",
      h("th", { scope: "row" }, String(row)),
      columns.map((column) => cellAt(row, column)),
    );
  const head = h(
    "tr",
    h("td"),
    columns.map((column) => h("th", { scope: "col" }, columnLetters(column))),
  );
  return scrolling("Cells", h("table.sheet", h("thead", head), h("tbody", ascending(byRow.keys()).map(line))));
}
