// What the brain holds, what is wrong, and what it is working on.

import { get, post } from "../../api.js";
import { fill, h } from "../../dom.js";
import { refresh } from "../../routing.js";
import { button, field, notify, report } from "../../widgets.js";
import { capital, counted, fileName, readable } from "../../words.js";

export const POLL_MILLISECONDS = 1500;

export function health({ counts, problems }, writes) {
  const figure = (name) => h("div.card", h("dt.quiet", capital(name)), h("dd", counts[name].toLocaleString()));
  return [
    h("dl.figures", ["sources", "passages", "episodes", "memories"].map(figure)),
    problems.map((problem) => trouble(problem, writes)),
  ];
}

function trouble({ kind, summary, count, remedy, examples }, writes) {
  const example = (each) =>
    h("li", h("span", { title: readable(each.uri) }, fileName(each)), each.reason && `: ${each.reason}`);
  return h(
    "div.callout.warn.stack",
    h("strong", summary, examples.length > 0 && ` (${count.toLocaleString()})`),
    examples.length > 0 && h("ul", examples.map(example)),
    mending(remedy),
    kind === "failed" && writes && workButton("Retry them", () => post("/jobs/retry")),
  );
}

/** A remedy is one or more commands, and may end in other advice. */
export function mending(remedy) {
  const step = (text, index) => [index > 0 && " or ", text.startsWith("wait") ? text : h("code", text)];
  return h("p", "To mend it: ", remedy.split("; or ").map(step));
}

export function workButton(label, start, attributes) {
  async function work() {
    const { queued } = await start();
    notify(queued ? `${counted(queued, "source")} queued.` : "There is nothing new to read.");
    refresh();
  }
  return button(label, work, attributes);
}

/** A bar that follows the jobs for as long as it is on the page, or false if there are none. */
export function progress(onFinish) {
  const since = new Date().toISOString();
  const bar = h("div.card");
  async function poll() {
    if (bar.isConnected && !(await update()) && bar.isConnected) onFinish();
  }
  async function update() {
    const { total, searchable, finished, outage } = await post("/understand/progress", { since });
    if (finished === total) return false;
    const { jobs } = await get("/jobs", { state: "running", limit: 5 });
    const label = `Reading ${counted(total, "source")}: ${searchable} searchable, ${finished} finished`;
    setTimeout(() => poll().catch(report), POLL_MILLISECONDS);
    return fill(
      bar,
      field(label, h("progress", { max: 2 * total, value: searchable + finished })),
      h("p.quiet", outage ?? jobs.map(({ name, stage }) => `${name} (${stage})`).join(", ")),
    );
  }
  return update();
}
