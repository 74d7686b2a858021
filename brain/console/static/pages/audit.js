import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { go, href } from "../routing.js";
import { button, empty, field, form, heading, input, paged, problem, submit, table } from "../widgets.js";
import { counted, dotted, moment } from "../words.js";

export async function audit({ query: { user, event, artifact } }) {
  const outcome = h("div", { role: "status" });
  const none = empty("No entry matches", "Clear a filter to see more.");
  const load = (cursor) => get("/audit", { user, event, artifact, cursor, limit: 50 });
  return [
    heading("Audit", "Every change, and every citation served. The ledger holds ids and digests, never source text."),
    form(
      (fields) => go("audit", fields),
      field("User", input("user", { value: user })),
      field("Event", input("event", { value: event })),
      field("Source id", input("artifact", { value: artifact })),
      submit("Filter"),
      button("Check the chain", async () => fill(outcome, verification(await get("/audit/verify")))),
    ),
    outcome,
    await paged(load, "entries", (entries) => (entries.length ? ledger(entries) : none)),
  ];
}

function verification({ intact, entries, head, problem: fault }) {
  if (!intact) return problem(`the ledger has been altered: ${fault}`);
  return h(
    "p.callout.good",
    `The chain of ${counted(entries, "entry", "entries")} is intact. Its head is `,
    h("code", head),
  );
}

function ledger(entries) {
  return table("Ledger", entries, {
    Entry: ({ position }) => String(position),
    Time: ({ time }) => h("span.whole", moment(time)),
    User: ({ user, agent }) => [h("a", { href: href("audit", { user }) }, user), agent && ` (${agent})`],
    Event: ({ event }) => h("a", { href: href("audit", { event }) }, event),
    Detail: ({ artifacts, detail, policy_version }) =>
      h(
        "details",
        h("summary", summary(artifacts, detail)),
        h("pre", JSON.stringify({ ...detail, artifacts, policy_version }, null, 2)),
      ),
  });
}

function summary(artifacts, { added = [], removed = [], citations }) {
  const changes = [added, removed].some(Array.isArray) && [added, removed].flat().length;
  const parts = [
    citations?.length && counted(citations.length, "citation"),
    artifacts.length && counted(artifacts.length, "source"),
    changes && counted(changes, "change"),
  ];
  return dotted(...parts) || "Show";
}
