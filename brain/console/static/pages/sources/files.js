import { get, post } from "../../api.js";
import { h } from "../../dom.js";
import { go, href, refresh } from "../../routing.js";
import * as w from "../../widgets.js";
import { capital, dotted, readable } from "../../words.js";
import { folderForm } from "./adding.js";
import { health, progress, workButton } from "./health.js";

const STATUSES = ["pending", "indexed", "ready", "unsupported", "failed"];
const TROUBLES = ["missing", "changed", "moved", "unreachable", "forbidden", "invalid"];

export async function files({ query: { name, state, space }, me }) {
  const none =
    name || state || space
      ? w.empty("No source matches", "Clear a filter to see more.")
      : w.empty("No sources yet", "Files that are added stay where they are, and every quote is checked against them.");
  const filters = { name, space, [STATUSES.includes(state) ? "status" : "availability"]: state };
  const load = (cursor) => get("/artifacts", { ...filters, cursor });
  const writes = me.where("write").length > 0;
  const addFolder = () => w.dialog("Add a folder", (close) => folderForm(me, close));
  return [
    w.later(get("/health", { space }).then((found) => health(found, writes))),
    writes && (await progress(refresh)),
    w.form(
      (fields) => go("sources/files", fields),
      w.field("Name", w.input("name", { value: name, type: "search" })),
      w.field("State", w.select("state", [["", "Any"], ...STATUSES, ...TROUBLES], state)),
      w.spaceFilter(me.where("read"), space),
      w.submit("Filter"),
      writes && workButton("Look for changes", () => post("/sync")),
      me.may_register && w.button("Add a folder", addFolder),
    ),
    await w.paged(load, "artifacts", (found) => (found.length ? list(found, me) : none)),
  ];
}

function list(found, me) {
  return w.table("Sources", found, {
    Source: ({ id, name, uri, title, reason, notes }) => [
      h("a.name", { href: href("sources/browse", { path: id }) }, name),
      !name.startsWith(title) && h("p", title),
      h("p.quiet", readable(uri)),
      h("p.quiet", h("code", id)),
      [reason, ...notes].map((note) => note && h("p.quiet", capital(note))),
    ],
    Space: scopes,
    State: (file) => h("div.line", state(file)),
    Passages: ({ passages }) => passages.toLocaleString(),
    Actions: (file) => h("div.line", actions(file, me)),
  });
}

export const state = ({ status, availability }) => [
  w.badge(status),
  availability !== "available" && w.badge(availability),
];

export function scopes({ space, classification, sheets }) {
  const apart = sheets.filter((sheet) => sheet.space !== space || sheet.classification !== classification);
  return [
    [space, h("p.quiet.whole", classification)],
    apart.map((sheet) => h("p.quiet", `${sheet.name}: `, dotted(sheet.space, sheet.classification))),
  ];
}

export function actions({ id, space, reason }, me) {
  const readAgain = () => post("/understand", { ids: [id] });
  const explains = me.may_ask_about_others && me.where("admin").includes(space);
  return [
    explains && h("a", { href: href("access/why", { target: id }) }, "Readers"),
    me.isAdmin && h("a", { href: href("audit", { artifact: id }) }, "Audit"),
    reason && me.where("write").includes(space) && workButton("Read again", readAgain, { class: "plain" }),
  ];
}
