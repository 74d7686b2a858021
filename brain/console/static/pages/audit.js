import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { go, href } from "../routing.js";
import * as w from "../widgets.js";
import { counted, dotted, moment } from "../words.js";

const SOURCES_NAMED = 3;

export async function audit({ query: { user, event, artifact, file, space, since, until }, me }) {
  const filters = { user, event, artifact, file, space, since, until };
  const outcome = h("div", { role: "status" });
  const none = w.empty(
    "No entry matches",
    "Clear a filter. To find a file that you may not read, give its whole name.",
  );
  const sources = new Map();
  async function load(cursor) {
    const page = await get("/audit", { ...filters, names: true, cursor, limit: 50 });
    for (const source of page.sources) sources.set(source.id, source);
    return page;
  }
  return [
    w.heading("Audit", "Every change, and every citation served. Files are named if you may read them."),
    w.form(
      search,
      w.field("User", w.input("user", { value: user })),
      w.field("Event", w.input("event", { value: event })),
      w.field("File name, path or id", w.input("file", { value: artifact ?? file })),
      w.spaceFilter(me.where("admin"), space),
      w.field("From", w.input("since", { type: "date", value: since })),
      w.field("To", w.input("until", { type: "date", value: until })),
      w.submit("Filter"),
      w.button("Check the chain", async () => fill(outcome, verification(await get("/audit/verify")))),
    ),
    outcome,
    await w
      .paged(load, "entries", (entries) => (entries.length ? ledger(entries, sources, filters) : none))
      .catch((error) => w.problem(error.message)),
  ];
}

function search({ file, ...fields }) {
  const isId = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(file.trim());
  go("audit", { ...fields, [isId ? "artifact" : "file"]: file.trim() });
}

function verification({ intact, entries, head, problem }) {
  if (!intact) return w.problem(`the ledger has been altered: ${problem}`);
  const length = counted(entries, "entry", "entries");
  return h("p.callout.good", `The chain of ${length} is intact. Its head is `, h("code", head));
}

function ledger(entries, sources, filters) {
  const narrow = (more, label) => h("a", { href: href("audit", { ...filters, ...more }) }, label);
  function named(id) {
    const { name, space } = sources.get(id) ?? {};
    const label = name ?? `${space ? `A file in ${space}` : "A forgotten file"} (${id.slice(0, 8)})`;
    return h("p", narrow({ artifact: id, file: null }, label));
  }
  function files({ artifacts }) {
    const ids = artifacts.toSorted((a, b) => (b === filters.artifact) - (a === filters.artifact));
    const rest = ids.slice(SOURCES_NAMED);
    return [
      ids.slice(0, SOURCES_NAMED).map(named),
      rest.length > 0 && h("details", h("summary", `${rest.length.toLocaleString()} more`), rest.map(named)),
    ];
  }
  return w.table("Ledger", entries, {
    Time: ({ time }) => h("span.whole", moment(time)),
    User: ({ user, agent }) => [narrow({ user }, user), agent && ` (${agent})`],
    Event: ({ event }) => h("span.whole", narrow({ event }, event)),
    Files: files,
    Detail: ({ position, detail, policy_version }) =>
      h(
        "details",
        h("summary", summary(detail)),
        h("pre", JSON.stringify({ position, policy_version, ...detail }, null, 2)),
      ),
  });
}

function summary({ added, removed, citations, verdict }) {
  const changes = [added, removed].filter(Array.isArray).flat().length;
  return (
    dotted(verdict, citations && counted(citations.length, "citation"), changes && counted(changes, "change")) || "Show"
  );
}
