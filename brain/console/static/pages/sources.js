import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { go, href, refresh } from "../routing.js";
import * as w from "../widgets.js";
import { capital, counted, dotted, readable } from "../words.js";

const STATUSES = [["", "Any"], "pending", "indexed", "ready", "unsupported", "failed"];
const REMEDIES = {
  changed: "Read it again to bring it up to date.",
  moved: "Run `brain sync` to follow it.",
  missing: "Put it back, run `brain sync` if it has moved, or drop it with `brain forget`.",
  forbidden: "Let the server read it, then read it again.",
  invalid: "Mend the file, then read it again.",
  unreachable: "Bring back its mount or bucket, then run `brain sync`.",
};
const POLL_MILLISECONDS = 1500;

export async function sources({ query: { name, status }, me }) {
  const none = name || status
    ? w.empty("No source matches", "Clear a filter to see more.")
    : w.empty("No sources yet", "Add files with `brain register FOLDER`. They stay where they are.");
  const load = (cursor) => get("/artifacts", { name, status, cursor });
  const tends = me.actions.includes("write");
  return [
    w.heading("Sources", "The files that you may read. They stay where they are, and every quote is checked against them."),
    tends && (await progress()),
    w.form(
      (fields) => go("sources", fields),
      w.field("Name", w.input("name", { value: name, type: "search" })),
      w.field("Status", w.select("status", STATUSES, status)),
      w.submit("Filter"),
      tends && w.button("Read what has changed", () => understand([])),
    ),
    await w.paged(load, "artifacts", (found) => (found.length ? files(found, me) : none)),
  ];
}

function files(found, me) {
  return w.table("Sources", found, {
    Source: (file) => [h("strong", { title: readable(file.uri) }, file.name), h("p.quiet", file.title !== file.name && file.title), trouble(file)],
    Space: ({ space, classification, sheets }) => [
      space,
      h("p.quiet", classification),
      sheets.map((sheet) => (sheet.space !== space || sheet.classification !== classification) && h("p.quiet", dotted(sheet.name, sheet.space, sheet.classification))),
    ],
    State: ({ status, availability }) => h("div.line", w.badge(status), availability !== "available" && w.badge(availability)),
    Passages: ({ passages }) => passages.toLocaleString(),
    Actions: (file) => h("div.line", actions(file, me)),
  });
}

function trouble({ reason, availability, notes }) {
  const remedy = !reason?.includes("; ") && REMEDIES[availability]; // a reason may name its own
  return [reason && w.warning(`${reason}. ${remedy || ""}`), notes.map((note) => h("p.quiet", capital(note)))];
}

function actions({ id, space, reason }, me) {
  return [
    reason && me.where("write").includes(space) && w.button("Read again", () => understand([id])),
    me.where("admin").includes(space) && h("a", { href: href("access/why", { target: id }) }, "Readers"),
    me.isAdmin && h("a", { href: href("audit", { artifact: id }) }, "Audit"),
  ];
}

async function understand(ids) {
  const { queued } = await post("/understand", { ids });
  w.notify(queued ? `${counted(queued, "source")} queued.` : "Everything is up to date.");
  refresh();
}

/** A bar that follows the running jobs for as long as it is on the page. */
async function progress() {
  const since = new Date().toISOString();
  const bar = h("div.card");
  async function update() {
    const { total, searchable, finished } = await post("/understand/progress", { since });
    if (finished === total) return false;
    const label = `Reading ${counted(total, "source")}: ${searchable} searchable, ${finished} finished`;
    setTimeout(async () => bar.isConnected && !(await update().catch(() => false)) && refresh(), POLL_MILLISECONDS);
    return fill(bar, w.field(label, h("progress", { max: 2 * total, value: searchable + finished })));
  }
  return update();
}
