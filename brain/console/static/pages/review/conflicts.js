import { get, post } from "../../api.js";
import { sides } from "../../cards.js";
import { h } from "../../dom.js";
import { refresh } from "../../routing.js";
import { button, dialog, empty, field, form, notify, paged, submit } from "../../widgets.js";

export function conflicts(me) {
  const none = empty("No open conflicts", "When two memories cannot both hold, they are shown here side by side.");
  const load = (cursor) => get("/conflicts", { limit: 20, cursor });
  return paged(load, "conflicts", (found) => (found.length ? found.map((each) => conflictCard(each, me)) : none));
}

export function conflictCard(conflict, me) {
  if (!conflict.id || !conflict.memories.every(({ space }) => me.where("review").includes(space))) {
    return h("article.card", sides(conflict), h("p.quiet", "A reviewer of this space can settle it."));
  }
  async function resolve(resolution) {
    await post(`/conflicts/${conflict.id}/resolve`, resolution);
    notify("The conflict is settled.");
    refresh();
  }
  const merge = () =>
    dialog("Merge into one memory", (close) => [
      h("p.quiet", "The new text takes the place of both, and cites both."),
      form(
        (fields) => resolve(fields).then(close),
        field(
          "What holds",
          h("textarea", { name: "merge", required: true, autofocus: true }, conflict.memories[0].statement),
        ),
        submit("Merge"),
      ),
    ]);
  return h(
    "article.card",
    sides(conflict, ({ id }) => button("Keep this one", () => resolve({ keep: id }), { class: "primary" })),
    h(
      "div.line.centered",
      button("Both hold", () => resolve({ keep: "both" })),
      button("Merge…", merge),
    ),
  );
}
