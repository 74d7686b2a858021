import { get, post, remove } from "../../api.js";
import { h } from "../../dom.js";
import { refresh } from "../../routing.js";
import { badge, button, confirm, dialog, empty, field, form, input, select, submit, table } from "../../widgets.js";
import { day, dotted } from "../../words.js";

const KINDS = {
  "Agent that reads": { agent: true },
  "Agent that also proposes": { agent: true, allow: ["write"] },
  Personal: {},
};

export async function tokens({ policy, me }) {
  const { tokens } = await get("/tokens", { everyone: me.isAdmin });
  const holders = me.isAdmin && policy.users.filter((user) => !user.disabled).map((user) => user.name);
  const columns = {
    Label: ({ label }) => h("strong", label),
    For: ({ user }) => user,
    Rights: ({ agent, actions, spaces }) =>
      dotted(agent ? `agent: ${actions.join(", ")}` : "personal", spaces.join(", ")),
    Expires: ({ expires_at }) => day(expires_at) ?? "never",
    State: (token) =>
      h("div.line", badge(stateOf(token)), stateOf(token) === "active" && !me.agent && revokeButton(token)),
  };
  return [
    me.may_issue_tokens &&
      form(
        create,
        field("Label", input("label")),
        holders && field("For", select("user", holders, me.user)),
        field("Kind", select("kind", Object.keys(KINDS))),
        field("Days", input("days", { type: "number", value: 90, min: 1, max: 3650, required: true })),
        submit("Create token"),
      ),
    tokens.length
      ? table("Tokens", tokens.toReversed(), columns)
      : empty("No tokens yet", "Create one for the command line or for an agent."),
  ];
}

function stateOf({ revoked_at, expires_at }) {
  if (revoked_at) return "revoked";
  return expires_at && new Date(expires_at) < new Date() ? "expired" : "active";
}

async function create({ kind, ...fields }) {
  const { token } = await post("/tokens", { ...fields, ...KINDS[kind] });
  refresh();
  dialog("Copy the token now", () => [
    h("p", "Only its digest is stored, so it cannot be shown again."),
    field(
      "Token",
      input("token", { value: token, readonly: true, autofocus: true, onfocus: ({ target }) => target.select() }),
    ),
  ]);
}

function revokeButton({ id, label, user }) {
  const consequence = `Whatever uses ${user}'s token “${label}” stops working at once, console sessions included.`;
  const ask = () => confirm("Revoke this token?", consequence, "Revoke", () => remove(`/tokens/${id}`).then(refresh));
  return button("Revoke", ask, { class: "plain", "aria-label": `Revoke ${user}'s token ${label}` });
}
