// What Ask shows before a question. In an empty brain, that is the way to a first answer.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { href } from "../routing.js";
import { empty, prose, report } from "../widgets.js";
import { folderForm } from "./sources/adding.js";
import { progress, workButton } from "./sources/health.js";

export async function welcome(me) {
  const slot = h("div.stack");
  // Only this part is drawn again when the reading ends, since a question may be half typed by then.
  const redraw = async () => fill(slot, await nextStep(me, () => redraw().catch(report)));
  return redraw();
}

async function nextStep(me, onRead) {
  const has = async (status) => (await get("/artifacts", { status, limit: 1 })).artifacts.length > 0;
  const writes = me.where("write").length > 0;
  const [isReady, isPending, reading] = await Promise.all([has("ready"), has("pending"), writes && progress(onRead)]);
  if (reading) return [reading, h("p.quiet", "You can ask as soon as some sources are searchable.")];
  if (isReady) {
    return empty(
      "Ask in plain words",
      "Get a short cited answer or the pack that an agent would get, or have a claim weighed against the sources.",
    );
  }
  if (isPending && writes) {
    return h(
      "div.card",
      h("h2", "Your files have not been read yet"),
      workButton("Read them", () => post("/understand")),
    );
  }
  if (!me.may_register) {
    return empty(
      "There is nothing that you may read yet",
      "Ask an admin for access, or send your own files with `brain register --snapshot FOLDER`.",
    );
  }
  return h(
    "div.card",
    h("h2", "Start with a folder of documents, workbooks or logs"),
    folderForm(me),
    me.isAdmin &&
      h("p", "Or ", h("a", { href: href("sources/connections") }, "connect a service"), ", such as Slack or Drive."),
    h("p.quiet", prose("To try it on an invented company instead, run `brain demo` and reload this page.")),
  );
}
