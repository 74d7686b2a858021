// Connected services: adding one, watching it sync, and taking it away.

import { get, post, remove } from "../../api.js";
import { fill, h } from "../../dom.js";
import { href, refresh } from "../../routing.js";
import * as w from "../../widgets.js";
import { CLASSIFICATIONS, counted, dotted, moment } from "../../words.js";
import { accounts } from "./accounts.js";
import { POLL_MILLISECONDS, mending } from "./health.js";

const EXAMPLE_ADDRESSES = {
  slack: "https://slack.com/api",
  drive: "https://www.googleapis.com/drive/v3",
  github: "https://api.github.com",
  confluence: "https://acme.atlassian.net/wiki",
  jira: "https://acme.atlassian.net",
  git: "https://example.com/handbook.git",
};
const HAS_USUAL_ADDRESS = ["slack", "drive", "github"];

/** The ids of the connections whose sync this tab has asked for, and is waiting on. */
const syncing = new Set();
const list = async () => (await get("/connections", { limit: 1000 })).connections;

export async function connections({ query, me }) {
  const found = await list();
  const chosen = found.find(({ id }) => id === query.accounts);
  if (chosen) return accounts(chosen);
  const statuses = new Map(found.map(({ id }) => [id, h("div.stack")]));
  const cards = h(
    "div.stack",
    found.map((connection) => card(connection, statuses.get(connection.id), me)),
  );
  function follow(latest) {
    for (const connection of latest)
      statuses.has(connection.id) && redraw(statuses.get(connection.id), status(connection));
    if (found.length) setTimeout(() => cards.isConnected && list().then(follow, w.report), POLL_MILLISECONDS);
  }
  follow(found);
  return [
    h(
      "div.line",
      w.button("Connect a service", () => askForService(me), { class: "primary" }),
    ),
    found.length
      ? cards
      : w.empty("No connections yet", "A service is read where it is, and its own permissions apply."),
  ];
}

/** Only if it reads differently, so that its text can be selected and copied. */
function redraw(slot, content) {
  const next = h("div", content);
  if (next.textContent !== slot.textContent) fill(slot, [...next.children]);
}

function card(connection, slot, me) {
  const { id, kind, url, only, space, classification, mirrored } = connection;
  const loss = `This removes its token and its items, with their episodes, memories and reviews. Nothing at ${url} is touched.`;
  const disconnect = () =>
    w.confirm("Disconnect this service?", loss, "Disconnect", () => remove(`/connections/${id}`).then(refresh));
  return h(
    "article.card",
    h("div.line", h("h2", kind), h("span.quiet", dotted(url, only.join(", "), space, classification))),
    slot,
    h(
      "div.line",
      w.button("Sync now", () => sync(connection)),
      w.button("New token", () => askForService(me, connection)),
      w.button("Disconnect", disconnect),
      mirrored && h("a", { href: href("sources/connections", { accounts: id }) }, "Accounts"),
      h("a", { href: href("access/spaces", { space }) }, "Rules"),
      h("a", { href: href("sources/files", { space }) }, "Items"),
    ),
  );
}

function status({
  id,
  items,
  synced_at,
  confirmed_at,
  accounts,
  unmatched_accounts,
  notice,
  trouble,
  remedy,
  problems,
}) {
  const read = items.total - items.waiting - items.failed;
  const isBusy = syncing.has(id) || (items.waiting > 0 && !trouble);
  const state = isBusy ? "syncing" : trouble ? "failed" : synced_at ? "synced" : "pending";
  const counts = dotted(
    `${read.toLocaleString()} of ${counted(items.total, "item")} read`,
    items.failed && `${items.failed} failed`,
  );
  const matched = `${accounts - unmatched_accounts} of ${counted(accounts, "account")} belong to a user here`;
  return [
    h("div.line", w.badge(state), h("span", counts), h("span.quiet", synced_at && `Last synced ${moment(synced_at)}`)),
    isBusy && h("progress", { "aria-label": counts, max: items.total || 1, value: items.total ? read : null }),
    confirmed_at &&
      h(
        "p.quiet",
        `${matched}. Someone without one reads nothing of it. Permissions confirmed ${moment(confirmed_at)}.`,
      ),
    notice && w.warning(notice),
    trouble && h("div.callout.bad.stack", h("strong", w.prose(trouble)), mending(remedy)),
    problems.map((problem) => h("p.quiet", `Passed over: ${problem}`)),
  ];
}

async function sync({ id, space }) {
  syncing.add(id);
  await post("/sync", { space }).finally(() => syncing.delete(id));
}

/** With a `known` connection, only the token is asked for. */
function askForService(me, known) {
  w.dialog(known ? "Give it a new token" : "Connect a service", (close) => {
    async function connect({ only = "", ...fields }) {
      const names = only.split(",").map((name) => name.trim());
      const { kind, url, space, user } = known ?? {};
      const source = { kind, url, space, user, only: known?.only ?? names.filter(Boolean), ...fields };
      sync(await post("/connections", source)).catch(w.report);
      close();
      refresh();
    }
    const token = w.input("token", { type: "password", autocomplete: "new-password", autofocus: Boolean(known) });
    token.required = known?.kind !== "git";
    return w.form(connect, !known && serviceFields(me, token), w.field("Token", token), w.submit("Connect and sync"));
  });
}

function serviceFields(me, token) {
  const url = w.input("url");
  const kind = w.select("kind", Object.keys(EXAMPLE_ADDRESSES), null, { onchange: adapt, autofocus: true });
  function adapt() {
    url.placeholder = EXAMPLE_ADDRESSES[kind.value];
    url.required = !HAS_USUAL_ADDRESS.includes(kind.value);
    token.required = kind.value !== "git";
  }
  adapt();
  return h(
    "div.pairs.wide",
    w.field("Service", kind),
    w.field("Address of its API", url),
    w.field("Into the space", w.input("space", { required: true, list: "spaces", placeholder: "/acme/chat" })),
    w.field("Classification", w.select("classification", CLASSIFICATIONS, "internal")),
    w.field("Only these, with commas", w.input("only", { placeholder: "All channels, folders or projects" })),
    w.field("Login, if it wants one", w.input("user")),
    w.suggestions("spaces", me.where("admin")),
  );
}
