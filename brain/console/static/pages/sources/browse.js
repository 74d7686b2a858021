// A folder's entries, or a document with its outline, its tables and its links.

import { get } from "../../api.js";
import { h } from "../../dom.js";
import { graphAround } from "../../graph.js";
import { href } from "../../routing.js";
import { openSource } from "../../viewer.js";
import * as w from "../../widgets.js";
import { counted, dated, day, place, readable } from "../../words.js";
import { actions, scopes, state } from "./files.js";
import { tableList } from "./tables.js";

const linkTo = (path, label) => h("a.name", { href: href("sources/browse", { path }) }, label);

export async function browse({ query: { path }, me }) {
  const load = (cursor) => get("/browse", { path, cursor, limit: 200 });
  const first = await load();
  const pages = (key, draw) => w.paged((cursor) => (cursor ? load(cursor) : first), key, draw);
  if (!first.document) return [first.uri && trail(first.uri), await pages("entries", entries)];
  const file = await get(`/artifacts/${first.document.id}`);
  return [
    trail(file.uri),
    about(file, me),
    first.warnings.map(w.warning),
    first.tables.length > 0 && w.section("Tables", tableList(first.tables)),
    first.outline.length > 0 && w.section("Outline", await pages("outline", (found) => outline(file, found))),
    w.section("Links", w.later(graphAround(file.id))),
  ];
}

function trail(uri) {
  const [scheme, rest] = uri.split(/(?<=:\/\/\/?)(?!\/)(.*)/);
  const steps = rest.split("/").filter(Boolean);
  const above = (step, index) => [linkTo(`${scheme}${steps.slice(0, index + 1).join("/")}`, readable(step)), " / "];
  return h("nav.trail", { "aria-label": "Folders" }, steps.slice(0, -1).map(above), readable(steps.at(-1) ?? "/"));
}

function entries(found) {
  if (!found.length) return w.empty("No folders yet", "They appear when files that you may read are added.");
  return w.table("Entries", found, {
    Name: ({ id, uri, name, title }) => [
      linkTo(id ?? uri, name),
      title && !name.startsWith(title) && h("p.quiet", title),
    ],
    Kind: ({ files, kind }) => kind ?? counted(files, "file"),
    Date: ({ time }) => h("span.whole", day(time)),
  });
}

function about(file, me) {
  const reviews = me.where("review").includes(file.space);
  return h(
    "div.card",
    h("h2", file.title),
    w.facts({
      Id: h("code", file.id),
      Space: h("div.line", scopes(file)),
      State: h("div.line", state(file), file.reason),
      Date: dated(file),
      Author: file.author,
    }),
    h(
      "div.line",
      reviews && h("a", { href: href("review/inbox", { document: file.id }) }, "Review its memories"),
      actions(file, me),
      w.outsideLink(file.link),
    ),
  );
}

function outline({ id, uri, title: name }, headings) {
  const item = ({ title, level, locator }) =>
    h(
      "li",
      { style: { marginLeft: `${level - 1}rem` } },
      w.button(title, () => openSource({ artifact_id: id, uri, title: name, locator }), { class: "plain" }),
      h("span.quiet.whole", place(locator)),
    );
  return h("ol.card.outline", headings.map(item));
}
