// The tables in every format, and SQL over one of them.

import { queryHref, resultTable } from "../../answers.js";
import { get, post } from "../../api.js";
import { source } from "../../cards.js";
import { h } from "../../dom.js";
import { go } from "../../routing.js";
import * as w from "../../widgets.js";
import { counted } from "../../words.js";

const FIRST_LOOK = "SELECT * FROM t LIMIT 20";
const MOST_ROWS = 500;

export async function tables({ query, me }) {
  if (query.table) return workbench(query);
  const none = w.empty("No tables", "They are found in workbooks and CSV files, and inside documents.");
  const load = (cursor) => get("/tables", { space: query.space, cursor, limit: 25 });
  const draw = (found, { warnings }) => [warnings.map(w.warning), found.length ? tableList(found) : none];
  return [w.spaceChooser("sources/tables", me.where("read"), query.space), w.later(w.paged(load, "tables", draw))];
}

export function tableList(found) {
  return w.table("Tables", found, {
    Table: (table) => [
      h("div.line", h("a.name", { href: queryHref(table) }, table.name), source(table)),
      h("p.quiet.brief", table.columns.map(({ name }) => name).join(" · ")),
    ],
    Rows: ({ rows }) => rows.toLocaleString(),
  });
}

async function workbench({ file, table: id, sql = FIRST_LOOK }) {
  const table = (await get("/browse", { path: file, limit: 1 })).tables.find((table) => table.id === id);
  if (!table) return w.empty("This table is gone", "Its file no longer has a table with those columns.");
  const editor = h(
    "textarea.sql",
    { name: "sql", required: true, spellcheck: "false", onkeydown: runOnControlEnter },
    sql,
  );
  const insert = (name) => {
    editor.setRangeText(`"${name.replaceAll('"', '""')}"`, editor.selectionStart, editor.selectionEnd, "end");
    editor.focus();
  };
  const column = ({ name, type }) =>
    w.button([name, h("span.quiet", ` ${type}`)], () => insert(name), { class: "plain" });
  return [
    h("div.line", h("h2", table.name), h("span.quiet", counted(table.rows, "row")), source(table)),
    h("div.line", { role: "group", "aria-label": "Columns" }, table.columns.map(column)),
    w.form(
      (fields) => go("sources/tables", { file, table: id, ...fields }),
      h("div.wide", w.field("One SELECT statement, in which the table is t", editor)),
      w.submit("Run"),
    ),
    w.later(post("/query", { tables: { t: id }, sql, limit: MOST_ROWS }).then(result)),
  ];
}

function runOnControlEnter({ key, ctrlKey, metaKey, target }) {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form.requestSubmit();
}

function result({ columns, rows, warnings, citations }) {
  return [
    h("div.line", h("span.quiet", `${counted(rows.length, "row")}, worked out from`), citations.map(source)),
    warnings.map(w.warning),
    resultTable("Result", columns, rows),
  ];
}
