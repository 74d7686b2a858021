// The pieces that every page is made of.

import { fill, h } from "./dom.js";
import { capital, spaced } from "./words.js";

const TONES = {
  good: "active ready available supported completed allow allowed gains intact ok",
  bad: "rejected retracted failed missing forbidden invalid unreachable contradicted deny denied loses disabled broken",
  warn: "quarantined stale changed moved disputed blocked partial sealed unsupported expired",
};

export function badge(word) {
  const tone = Object.keys(TONES).find((each) => TONES[each].split(" ").includes(word));
  return h("span.badge", { class: tone }, spaced(word));
}

/** Our own messages, in which `this` is a command to type. */
export const prose = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", part) : part));
export const problem = (message) => h("p.callout.bad", { role: "alert" }, prose(capital(message)));
export const warning = (message) => h("p.callout.warn", prose(capital(message)));
export const empty = (title, advice) => h("div.empty", h("strong", title), h("p", prose(advice)));
export const heading = (title, lead) => h("header.heading", h("h1", title), lead && h("p.quiet", lead));
export const section = (title, ...children) => h("section", h("h2", title), children);
export const listing = (title, items, draw) => items.length > 0 && section(title, h("div.stack", items.map(draw)));

export function tabs(label, links, current) {
  const link = ([name, href]) => h("a", { href, "aria-current": name === current && "page" }, capital(name));
  return h("nav.tabs", { "aria-label": label }, Object.entries(links).map(link));
}

/** `columns` maps each heading to what it shows of a row. */
export function table(label, rows, columns) {
  const head = h(
    "tr",
    Object.keys(columns).map((name) => h("th", { scope: "col" }, name)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      Object.values(columns).map((cell) => h("td", cell(row))),
    ),
  );
  return scrolling(label, h("table", h("thead", head), h("tbody", body)));
}

export const scrolling = (label, child) => h("div.scroll", { tabindex: 0, role: "group", "aria-label": label }, child);
export const field = (label, control) => h("label.field", h("span", label), control);
export const input = (name, attributes) => h("input", { name, autocomplete: "off", ...attributes });
export const submit = (label, attributes) => h("button.primary", { type: "submit", ...attributes }, label);

export function select(name, options, chosen, attributes) {
  const option = (each) => {
    const [value, text] = Array.isArray(each) ? each : [each, each];
    return h("option", { value, selected: value === chosen }, text);
  };
  return h("select", { name, ...attributes }, options.map(option));
}

export function button(label, action, attributes) {
  const onclick = once(action, (error) => notify(problem(error.message)));
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** `action` takes the fields by name. If it fails, the form says why and keeps what was typed. */
export function form(action, ...children) {
  const report = h("div.report");
  const act = once(action, (error) => fill(report, problem(error.message)));
  const onsubmit = (event) => {
    event.preventDefault();
    fill(report);
    act(Object.fromEntries(new FormData(event.target, event.submitter)));
  };
  return h("form", { onsubmit }, children, report);
}

/** Stands in for content that is still on its way. */
export function later(promise) {
  const slot = h("div.later", { "aria-busy": true }, h("p.quiet.waiting", "Loading…"));
  const show = (content) => fill(slot, content).removeAttribute("aria-busy");
  promise.then(show, (error) => show(problem(error.message)));
  return slot;
}

/** A list that grows a page at a time. `draw` takes all the items so far. */
export async function paged(load, key, draw) {
  const [slot, items] = [h("div.stack"), []];
  async function grow(cursor) {
    const page = await load(cursor);
    items.push(...page[key]);
    return fill(slot, draw(items), page.cursor && button("Show more", () => grow(page.cursor)));
  }
  return grow();
}

/** `content` takes the function that closes the dialog. */
export function dialog(title, content, kind = "modal") {
  const element = h("dialog", { class: kind, "aria-label": title, closedby: "any", onclose: () => element.remove() });
  const close = () => element.close();
  fill(element, h("header", h("h2", title), button("Close", close, { class: "plain" })), content(close));
  document.body.append(element);
  element.showModal();
}

let fading;

export function notify(message) {
  const notice = fill(document.getElementById("notice"), message instanceof Node ? message : h("p.callout", message));
  clearTimeout(fading);
  fading = setTimeout(() => fill(notice), message instanceof Node ? 15_000 : 4000);
}

/** A second press while the first is under way does nothing. */
function once(action, onError) {
  let busy = false;
  return async (...values) => {
    if (busy) return;
    busy = true;
    try {
      await action(...values);
    } catch (error) {
      onError(error);
    } finally {
      busy = false;
    }
  };
}
