import { get, post, remove } from "../../api.js";
import { h } from "../../dom.js";
import { refresh } from "../../routing.js";
import * as w from "../../widgets.js";

export async function glossary({ me }) {
  const writable = me.where("write");
  const none = w.empty("No entries yet", "With `PTO = paid time off`, a question that has either phrase finds both.");
  const columns = {
    Phrases: ({ phrases }) => h("strong", phrases.join(" = ")),
    "Also looks up": ({ related }) => related.join(", "),
    Space: ({ space, classification }) => [space, h("span.quiet", ` · ${classification}`)],
    Actions: (entry) => writable.includes(entry.space) && removeButton(entry),
  };
  const load = (cursor) => get("/glossary", { cursor });
  return [
    writable.length > 0 &&
      w.form(
        ({ entry, ...scope }) => post("/glossary", { entries: [entry], ...scope }).then(refresh),
        w.field("Entry", w.input("entry", { required: true, placeholder: "PTO = paid time off" })),
        w.field("Space", w.select("space", writable)),
        w.field("Classification", w.select("classification", me.classifications, "internal")),
        w.submit("Add entry"),
      ),
    await w.paged(load, "entries", (found) => (found.length ? w.table("Glossary", found, columns) : none)),
  ];
}

function removeButton({ id, phrases }) {
  const entry = phrases.join(" = ");
  const ask = () => w.confirm("Remove this entry?", entry, "Remove", () => remove(`/glossary/${id}`).then(refresh));
  return w.button("Remove", ask, { class: "plain", "aria-label": `Remove ${entry}` });
}
