// A written answer, shown a sentence at a time, and what was computed from a table.

import { stream } from "./api.js";
import { quotation, source } from "./cards.js";
import { fill, h } from "./dom.js";
import * as w from "./widgets.js";
import { counted } from "./words.js";

const METHODS = {
  model: "Written by the language model. Each sentence was checked against the source that it cites.",
  computed: "Computed from the whole table.",
  excerpt: "The best excerpt, word for word.",
};

/** Resolves as soon as there is something to show, and fills in the rest as it comes. */
export async function writtenAnswer(question) {
  const events = stream("/ask/stream", question);
  const [text, slot] = [h("p.statement.answer"), h("div.stack", { "aria-live": "polite" })];
  const show = (event) => ("answer" in event ? fill(slot, whole(event)) : text.append(`${event.sentence} `));
  async function follow() {
    for await (const event of events) show(event);
  }
  fill(slot, h("div.card", text, h("p.quiet.waiting", "Writing…")));
  show((await events.next()).value);
  follow().catch((error) => fill(slot, w.problem(error.message)));
  return slot;
}

function whole({ answer, abstained, method, citations, queries, warnings }) {
  if (abstained) return [warnings.map(w.warning), w.empty(answer, "Get context shows the closest text.")];
  const cited = (citation, index) => h("article.card", h("span.eyebrow", `[${index + 1}]`), quotation(citation));
  return [
    h(
      "div.card",
      h("p.statement.answer", answer),
      h("p.quiet", METHODS[method]),
      queries.map((sql) => h("pre", sql)),
    ),
    warnings.map(w.warning),
    w.section("Sources", h("div.stack", citations.map(cited))),
  ];
}

export function tableCard({ name, rows, citation, computed }) {
  const column = (title, index) => [title, (row) => String(row[index] ?? "")];
  return h(
    "article.card",
    h("div.line", h("strong", name), h("span.quiet", counted(rows, "row")), source(citation)),
    computed && [
      h("pre", computed.sql),
      computed.rows.length > 0 && w.table(name, computed.rows, Object.fromEntries(computed.columns.map(column))),
      !computed.is_figure && h("p.quiet", `Matching rows: ${computed.count}`),
      computed.warnings.map(w.warning),
    ],
  );
}
