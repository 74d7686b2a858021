import { post } from "../../api.js";
import { h } from "../../dom.js";
import { button, dialog, field, form, input, notify, submit } from "../../widgets.js";
import { capital } from "../../words.js";

/** The server is told which lifecycle the reviewer saw, so that they cannot overrule a colleague unknowingly. */
export function verdictButton(verdict, memory, done, key) {
  async function give(reason) {
    const { memories } = await post("/memories/review", { ids: [memory.id], verdict, reason, was: memory.lifecycle });
    notify(`The memory is now ${memories[0].lifecycle}.`);
    await done();
  }
  const askWhy = () =>
    dialog(`${capital(verdict)} this memory`, (close) => [
      h("p.statement", memory.statement),
      form(
        ({ reason }) => give(reason).then(close),
        field("Reason", input("reason", { required: true, autofocus: true })),
        submit(capital(verdict)),
      ),
    ]);
  const label = [capital(verdict), key && h("kbd", { "aria-hidden": true }, key)];
  const approves = verdict === "approve";
  return button(label, approves ? () => give() : askWhy, { class: approves && "primary", "aria-keyshortcuts": key });
}
