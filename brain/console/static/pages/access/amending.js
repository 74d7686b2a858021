// Every change to the policy goes this way: see its effect, then save it.

import { post } from "../../api.js";
import { h } from "../../dom.js";
import { refresh } from "../../routing.js";
import { badge, button, dialog, form, notify, submit, table } from "../../widgets.js";
import { counted } from "../../words.js";

export const ACTIONS = ["read", "write", "review", "admin"];
export const CLASSIFICATIONS = ["public", "internal", "confidential", "restricted"];
const SPACES_NAMED = 6;

export async function amend({ etag }, ...edits) {
  const send = (dry_run) => post("/policy", { edits, etag, dry_run });
  const preview = await send(true).catch(explainClash);
  if (!preview) return;
  dialog("Before you save", (close) => {
    async function save() {
      const saved = await send(false).catch(explainClash);
      close();
      if (saved) notify("Saved.");
      if (saved) refresh();
    }
    return [effect(preview), form(save, submit("Save", { autofocus: true }), button("Cancel", close))];
  });
}

/** The etag is that of the policy on the page, so the server refuses a change made without seeing a colleague's. */
function explainClash(error) {
  if (error.status !== 409 || !error.message.startsWith("someone else")) throw error;
  refresh();
  dialog("Nothing was saved", () =>
    h("p", "Someone else has changed the policy. The page now shows their change: look, then make yours again."),
  );
}

function effect({ added, removed, shifts }) {
  const change = (verb) => (fact) => h("li", h("strong", verb), ` ${fact}`);
  const columns = {
    Who: ({ user }) => user,
    Change: ({ gains, action, classifications }) => [
      badge(gains ? "gains" : "loses"),
      ` ${action}`,
      classifications && ` of ${classifications.join(", ")}`,
    ],
    Where: ({ spaces }) =>
      spaces.length > SPACES_NAMED
        ? h("details", h("summary", counted(spaces.length, "space")), spaces.join(", "))
        : spaces.join(", "),
  };
  return [
    h("ul", removed.map(change("Remove")), added.map(change("Add"))),
    shifts.length ? table("Who gains and loses", shifts, columns) : h("p.quiet", "No one gains or loses anything."),
  ];
}

export function subjectsOf({ users, groups }) {
  return ["group:everyone", ...groups.map(({ name }) => `group:${name}`), ...users.map(({ name }) => `user:${name}`)];
}
