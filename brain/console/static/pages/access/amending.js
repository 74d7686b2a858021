// Every change to the policy goes this way: see its effect, then save it.

import { post } from "../../api.js";
import { h } from "../../dom.js";
import { refresh } from "../../routing.js";
import { badge, button, dialog, form, notify, prose, submit, table, warning } from "../../widgets.js";
import { counted } from "../../words.js";

export const ACTIONS = ["read", "write", "review", "admin"];
const SPACES_NAMED = 6;

export async function amend({ etag }, edit, label = "Save") {
  const send = (dry_run) => post("/policy", { edits: [edit], etag, dry_run });
  const preview = await send(true).catch(explainClash);
  if (!preview) return;
  dialog("Before you save", (close) => {
    async function save() {
      const saved = await send(false).catch(explainClash);
      close();
      if (saved) notify("Saved.");
      if (saved) refresh();
    }
    const isSafe = preview.warnings.length === 0;
    const choices = [submit(label, { autofocus: isSafe }), button("Cancel", close, { autofocus: !isSafe })];
    return [effect(preview), form(save, choices)];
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

function effect({ changes, shifts, names_others, warnings }) {
  const columns = {
    Who: ({ user }) => user,
    Change: ({ gains, action, classifications, clearance }) => [
      badge(gains ? "gains" : "loses"),
      ` ${action}`,
      classifications && ` of ${classifications.join(", ")}`,
      clearance && h("span.quiet", ` up to ${clearance}`),
    ],
    Where: ({ spaces }) =>
      spaces.length > SPACES_NAMED
        ? h("details", h("summary", counted(spaces.length, "space")), spaces.join(", "))
        : spaces.join(", "),
  };
  return [
    changes.length ? changes.map((change) => h("p.statement", prose(change))) : h("p", "This changes nothing."),
    warnings.map(warning),
    shifts.length > 0 && table("Who gains and loses", shifts, columns),
    !names_others && h("p.quiet", "Only the admin of a shared space is told who else gains or loses."),
    names_others && !shifts.length && h("p.quiet", "No one gains or loses anything."),
  ];
}

export function subjectsOf({ users, groups }) {
  return ["group:everyone", ...groups.map(({ name }) => `group:${name}`), ...users.map(({ name }) => `user:${name}`)];
}
