import { get, post } from "../../api.js";
import { sides } from "../../cards.js";
import { h } from "../../dom.js";
import { refresh } from "../../routing.js";
import { button, dialog, empty, field, form, input, notify, paged, submit } from "../../widgets.js";

export function conflicts({ me }) {
  const none = empty("No open conflicts", "When two memories cannot both hold, they are shown here side by side.");
  const load = (cursor) => get("/conflicts", { limit: 20, cursor });
  const draw = (found) => (found.length ? found.map((conflict) => conflictCard(conflict, me)) : none);
  return paged(load, "conflicts", draw);
}

export function conflictCard(conflict, me) {
  if (!conflict.id || !conflict.memories.every(({ space }) => me.where("review").includes(space))) {
    return h("article.card", sides(conflict), h("p.quiet", "A reviewer of this space can settle it."));
  }
  const keepOne = ({ id, statement }) =>
    settle(conflict, "Keep this one", { keep: id }, [
      h("p.statement", statement),
      h("p.quiet", "The other will no longer be served."),
    ]);
  const keepBoth = () => settle(conflict, "Keep both", { keep: "both" }, h("p.quiet", "Both will be approved."));
  const merge = () =>
    settle(conflict, "Merge", {}, [
      h("p.quiet", "The new text takes the place of both, and cites both."),
      field(
        "What holds",
        h("textarea", { name: "merge", required: true, autofocus: true }, conflict.memories[0].statement),
      ),
    ]);
  return h(
    "article.card",
    sides(conflict, (memory) => button("Keep this one", () => keepOne(memory), { class: "primary" })),
    h("div.line.centered", button("Both hold", keepBoth), button("Merge…", merge)),
  );
}

function settle({ id }, action, choice, details) {
  dialog("Settle the conflict", (close) => {
    async function resolve(fields) {
      await post(`/conflicts/${id}/resolve`, { ...choice, ...fields });
      close();
      notify("The conflict is settled.");
      refresh();
    }
    const reason = field("Reason", input("reason", { required: true, autofocus: true }));
    return form(resolve, h("div.stack.wide", details), reason, submit(action));
  });
}
