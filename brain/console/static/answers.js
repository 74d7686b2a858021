// A written answer, shown a sentence at a time, and what was computed from a table.

import { stream } from "./api.js";
import { quotation, source } from "./cards.js";
import { fill, h } from "./dom.js";
import { href } from "./routing.js";
import * as w from "./widgets.js";
import { counted } from "./words.js";

const METHODS = {
  model: "Written by the language model. Each sentence was checked against the source that it cites.",
  computed: "Computed from the whole table.",
  excerpt: "The best excerpt, word for word.",
};

/** Resolves as soon as there is something to show, and fills in the rest as it comes. */
export async function writtenAnswer(question, loadPack) {
  const events = stream("/ask/stream", question);
  const [text, slot] = [h("p.statement.answer"), h("div.stack", { "aria-live": "polite" })];
  const show = (event) => ("answer" in event ? fill(slot, whole(event, loadPack)) : text.append(`${event.sentence} `));
  async function follow() {
    for await (const event of events) show(event);
  }
  fill(slot, h("div.card", text, h("p.quiet.waiting", "Writing…")));
  show((await events.next()).value);
  follow().catch((error) => fill(slot, w.problem(error.message)));
  return slot;
}

/** Only a model has read the whole pack. After any other answer, the reader should see the rest of it. */
function whole({ answer, abstained, method, citations, queries, warnings }, loadPack) {
  const cited = (citation, index) => h("article.card", h("span.eyebrow", `[${index + 1}]`), quotation(citation));
  const isQuoted = method === "excerpt";
  return [
    h(
      "div.card",
      h("p.answer", { class: !isQuoted && "statement" }, answer),
      queries.map((sql) => h("pre", sql)),
      !abstained && h("div.line", citations.map(source), h("span.quiet", METHODS[method])),
    ),
    warnings.map(w.warning),
    method === "model" ? w.listing("Sources", citations, cited) : w.later(loadPack(warnings)),
  ];
}

export const queryHref = ({ id, artifact_id }, sql) => href("sources/tables", { file: artifact_id, table: id, sql });

export function tableCard(table) {
  const { name, rows, citation, computed } = table;
  return h(
    "article.card",
    h("div.line", h("strong", name), h("span.quiet", counted(rows, "row")), source(citation)),
    computed && [
      h("pre", computed.sql),
      computed.rows.length > 0 && resultTable(name, computed.columns, computed.rows),
      !computed.is_figure && h("p.quiet", `Matching rows: ${computed.count}`),
      computed.warnings.map(w.warning),
    ],
    h("p", h("a", { href: queryHref(table, computed?.sql) }, "Query this table")),
  );
}

export function resultTable(label, columns, rows) {
  const column = (title, index) => [title, (row) => cell(row[index])];
  return w.table(label, rows, columns.map(column));
}

/** A fraction gets as many digits as a spreadsheet keeps. */
function cell(value) {
  if (typeof value === "number")
    return h("span.whole", String(Number.isInteger(value) ? value : +value.toPrecision(15)));
  return value instanceof Object ? JSON.stringify(value) : String(value ?? "");
}
