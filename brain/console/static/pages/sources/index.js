import { get, post } from "../../api.js";
import { h } from "../../dom.js";
import { go, href } from "../../routing.js";
import * as w from "../../widgets.js";
import { capital, dotted, readable } from "../../words.js";
import { health, progress, workButton } from "./health.js";

const STATUSES = [["", "Any"], "pending", "indexed", "ready", "unsupported", "failed"];

export async function sources({ query: { name, status }, me }) {
  const none =
    name || status
      ? w.empty("No source matches", "Clear a filter to see more.")
      : w.empty("No sources yet", "Add files with `brain register FOLDER`. They stay where they are.");
  const load = (cursor) => get("/artifacts", { name, status, cursor });
  const writes = me.where("write").length > 0;
  return [
    w.heading("Sources", "The files that you may read. Every quote is checked against them."),
    w.later(get("/health").then((found) => health(found, writes))),
    writes && (await progress()),
    w.form(
      (fields) => go("sources", fields),
      w.field("Name", w.input("name", { value: name, type: "search" })),
      w.field("Status", w.select("status", STATUSES, status)),
      w.submit("Filter"),
      writes && workButton("Look for changes", () => post("/sync")),
    ),
    await w.paged(load, "artifacts", (found) => (found.length ? files(found, me) : none)),
  ];
}

function files(found, me) {
  return w.table("Sources", found, {
    Source: ({ name, uri, title, reason, notes }) => [
      h("strong", { title: readable(uri) }, name),
      !name.startsWith(title) && h("p.quiet", title),
      [reason, ...notes].map((note) => note && h("p.quiet", capital(note))),
    ],
    Space: scopes,
    State: ({ status, availability }) =>
      h("div.line", w.badge(status), availability !== "available" && w.badge(availability)),
    Passages: ({ passages }) => passages.toLocaleString(),
    Actions: (file) => h("div.line", actions(file, me)),
  });
}

function scopes({ space, classification, sheets }) {
  const apart = sheets.filter((sheet) => sheet.space !== space || sheet.classification !== classification);
  return [
    [space, h("span.quiet", ` · ${classification}`)],
    apart.map((sheet) => h("p.quiet", `${sheet.name}: `, dotted(sheet.space, sheet.classification))),
  ];
}

function actions({ id, space, reason }, me) {
  const readAgain = () => post("/understand", { ids: [id] });
  return [
    me.where("admin").includes(space) && h("a", { href: href("access/why", { target: id }) }, "Readers"),
    me.isAdmin && h("a", { href: href("audit", { artifact: id }) }, "Audit"),
    reason && me.where("write").includes(space) && workButton("Read again", readAgain, { class: "plain" }),
  ];
}
