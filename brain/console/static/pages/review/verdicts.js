import { post } from "../../api.js";
import { h } from "../../dom.js";
import { button, dialog, field, form, input, report, submit } from "../../widgets.js";
import { capital, counted } from "../../words.js";

let queue = Promise.resolve();
let unsent = 0;

/** Runs `send` after all the verdicts before it. It must deal with its own errors. */
export function enqueue(send) {
  unsent += 1;
  queue = queue.then(send).then(() => (unsent -= 1));
}

export const verdictsSent = () => queue;

addEventListener("beforeunload", (event) => unsent > 0 && event.preventDefault());

/** The server is told which lifecycle the reviewer saw, so that they cannot overrule a colleague unknowingly. */
export function sendVerdict(verdict, memories, reason) {
  const was = verdict === "undo" ? null : memories[0].lifecycle;
  return post("/memories/review", { ids: memories.map(({ id }) => id), verdict, reason, was });
}

export const describe = (memories) =>
  memories.length === 1 ? `“${memories[0].statement}”` : counted(memories.length, "memory", "memories");

/** `give` takes the reason. Only the approval of a single memory is given without asking. */
export function verdictButton(verdict, memory, give, key) {
  const label = [capital(verdict), key && h("kbd", { "aria-hidden": true }, key)];
  const approves = verdict === "approve";
  const act = () => (approves ? give() : askForReason(verdict, [memory], give));
  return button(label, act, { class: approves && "primary", "aria-keyshortcuts": key });
}

export function askForReason(verdict, memories, give) {
  const isNeeded = verdict !== "approve";
  dialog(`${capital(verdict)} ${memories.length === 1 ? "this memory" : "these memories"}`, (close) => {
    function confirm({ reason }) {
      close(); // first, since nothing behind a dialog can take the focus
      give(reason)?.catch(report);
    }
    return [
      h("p.statement", describe(memories)),
      form(
        confirm,
        field(isNeeded ? "Reason" : "Reason, if any", input("reason", { required: isNeeded, autofocus: true })),
        submit(capital(verdict)),
      ),
    ];
  });
}
