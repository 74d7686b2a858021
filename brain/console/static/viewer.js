// A citation, opened in its source.

import { post } from "./api.js";
import { h } from "./dom.js";
import { dialog, later, scrolling } from "./widgets.js";
import { columnLetters, dotted, fileName, moment, place } from "./words.js";

export function openSource(cited) {
  const excerpt = post("/excerpt", { artifact_id: cited.artifact_id, locator: cited.locator });
  dialog(dotted(fileName(cited), place(cited.locator)), () => later(excerpt.then(draw)), "drawer");
}

function draw({ passages, grid, pages }) {
  requestAnimationFrame(() => document.querySelector("dialog .cited")?.scrollIntoView({ block: "nearest" }));
  if (grid.length) return sheet(grid);
  if (pages.length) return [pages.map(page), h("details", h("summary", "As text"), text(passages))];
  return text(passages);
}

function text(passages) {
  const passage = (each, n) => [
    each.heading && each.heading !== passages[n - 1]?.heading && h("h3", each.heading),
    h(
      "div.passage",
      { class: each.cited && "cited" },
      h(
        "div.line",
        h("strong", each.speaker ?? each.role),
        h("span.quiet", dotted(each.role && moment(each.time), place(each.locator))),
      ),
      h("p", each.cited ? h("mark", each.quote) : each.quote),
    ),
  ];
  return h("div.stack", passages.map(passage));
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
