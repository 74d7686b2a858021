// Whose each account at a connected service is.

import { get, post } from "../../api.js";
import { h } from "../../dom.js";
import { refresh } from "../../routing.js";
import * as w from "../../widgets.js";

export async function accounts({ id, kind, url }) {
  const path = `/connections/${id}/accounts`;
  const { users } = await get("/policy");
  function link(account) {
    const choices = [["", "Whoever has its verified email"], ...users.map(({ name }) => name)];
    w.dialog(`Whose account is ${account.name}?`, (close) => [
      h("p.quiet", "They will read what this account may, as far as the rules here allow."),
      w.form(
        ({ user }) => post(path, { account: account.id, user }).then(close).then(refresh),
        w.field("User", w.select("user", choices, account.linked && account.user, { autofocus: true })),
        w.submit("Save"),
      ),
    ]);
  }
  const columns = {
    Account: ({ name, email, active }) => [h("strong", name), " ", !active && w.badge("disabled"), h("p.quiet", email)],
    User: ({ user, linked }) => [user ?? w.badge("unmatched"), linked && h("span.quiet", " · linked")],
    Actions: (account) =>
      w.button("Link", () => link(account), { class: "plain", "aria-label": `Link ${account.name}` }),
  };
  const none = w.empty("No accounts yet", "They are read when the service is synced.");
  const draw = (found) => (found.length ? w.table("Accounts", found, columns) : none);
  return [
    h("div.line", h("h2", `Accounts at ${kind}`), h("span.quiet", url)),
    await w.paged((cursor) => get(path, { cursor }), "accounts", draw),
  ];
}
