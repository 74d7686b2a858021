// The pieces that every page is made of.

import { fill, h } from "./dom.js";
import { go, href, recall, remember } from "./routing.js";
import { capital, spaced } from "./words.js";

const TONES = {
  good: "active ready available supported completed answered allow allowed gains intact ok synced",
  bad: "rejected retracted failed missing forbidden invalid unreachable contradicted deny denied loses disabled broken",
  warn: "quarantined stale changed moved disputed blocked partial related sealed unsupported expired",
};

export function badge(word) {
  const tone = Object.keys(TONES).find((each) => TONES[each].split(" ").includes(word));
  return h("span.badge", { class: tone }, spaced(word));
}

/** Our own messages, in which `this` is a command to type. */
export const prose = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", part) : part));
export const problem = (message) => h("p.callout.bad", { role: "alert" }, prose(capital(message)));
export const warning = (message) => h("p.callout.warn", prose(capital(message)));
/** A link to a connected service's own page. The service chose it, so only a web address is followed. */
export const outsideLink = (url) =>
  /^https?:\/\//i.test(url ?? "") && h("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open at the service");
export const empty = (title, advice) => h("div.empty", h("strong", title), h("p", prose(advice)));
export const heading = (title, lead) => h("header.heading", h("h1", title), lead && h("p.quiet", lead));
export const section = (title, ...children) => h("section", h("h2", title), children);
export const listing = (title, items, draw) => items.length > 0 && section(title, h("div.stack", items.map(draw)));

/** A page of several parts. Each is a function of the request, and the URL names one. */
export async function tabbed(title, parts, request) {
  const names = Object.keys(parts);
  const current = names.includes(request.part) ? request.part : names[0];
  const link = (name) =>
    h("a", { href: href(`${request.page}/${name}`), "aria-current": name === current && "page" }, capital(name));
  const content = await Promise.resolve(parts[current](request)).catch((error) => problem(error.message));
  return [heading(title), h("nav.tabs", { "aria-label": title }, names.map(link)), content];
}

/** `columns` maps each heading to what it shows of a row. Headings that may repeat, or be numbers, come as pairs. */
export function table(label, rows, columns) {
  const pairs = Array.isArray(columns) ? columns : Object.entries(columns);
  const head = pairs.map(([name]) => h("th", { scope: "col" }, name));
  const cells = (row) => pairs.map(([name, show]) => h("td", { "data-label": name }, show(row)));
  const body = rows.map((row) => h("tr", cells(row)));
  return scrolling(
    label,
    h("table", { class: pairs !== columns && "records" }, h("thead", h("tr", head)), h("tbody", body)),
  );
}

export function facts(values) {
  const fact = ([name, value]) => value && [h("dt", name), h("dd", value)];
  return h("dl.facts", Object.entries(values).map(fact));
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

export const suggestions = (id, values) =>
  h(
    "datalist",
    { id },
    values.map((value) => h("option", { value })),
  );

export function spaceFilter(paths, chosen) {
  const listed = new Set([...paths, chosen].filter((path) => path && path !== "/"));
  return field("Space", select("space", [["", "Everywhere"], ...listed], chosen));
}

/** For a list that has no other filter. */
export const spaceChooser = (path, paths, chosen) =>
  form((fields) => go(path, fields), spaceFilter(paths, chosen), h("button", "Filter"));

export function button(label, action, attributes) {
  const onclick = once(action, report);
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** `action` takes the fields by name. If it fails, the form says why and keeps what was typed. */
export function form(action, ...children) {
  const refusal = h("div.report");
  const act = once(action, (error) => fill(refusal, problem(error.message)));
  const onsubmit = (event) => {
    event.preventDefault();
    fill(refusal);
    act(Object.fromEntries(new FormData(event.target, event.submitter)));
  };
  return h("form", { onsubmit }, children, refusal);
}

const arrivals = new WeakMap();

/** Stands in for content that is still on its way. */
export function later(promise) {
  const slot = h("div.later", { "aria-busy": true }, h("p.quiet.waiting", "Loading…"));
  const show = (content) => fill(slot, content).removeAttribute("aria-busy");
  arrivals.set(
    slot,
    promise.then(show, (error) => show(problem(error.message))),
  );
  return slot;
}

/** Resolves when the page waits for nothing more. */
export async function loaded() {
  for (let slot; (slot = document.querySelector("main .later[aria-busy]"));) await arrivals.get(slot);
}

/** Links in place of what a connected service did not give. */
export function unquotedListing(unquoted) {
  const card = ({ title, reason, link }) =>
    h("article.card", h("div.line", h("strong", title), outsideLink(link)), h("p.quiet", reason));
  return listing("Could not be quoted just now", unquoted, card);
}

/** A list that grows a page at a time, and is as long again on return. `draw` takes all items, and the last page. */
export async function paged(load, key, draw) {
  const [list, items, unquoted] = [h("div.stack"), [], new Map()];
  const more = button("Show more", () => grow().then(() => list.isConnected && remember(key, count)), {
    class: "more",
  });
  let [count, cursor] = [0, undefined];
  async function grow() {
    const page = await load(cursor);
    items.push(...page[key]);
    for (const missed of page.unquoted ?? []) unquoted.set(missed.artifact_id, missed);
    [count, cursor] = [count + 1, page.cursor];
    const focused = document.activeElement;
    fill(list, (items.length > 0 || unquoted.size === 0) && draw(items, page), unquotedListing([...unquoted.values()]));
    if (list.contains(focused)) focused.focus({ preventScroll: true });
    if (!cursor) more.remove();
  }
  const wanted = recall(key) ?? 1;
  do await grow();
  while (cursor && count < wanted);
  return h("div.stack", list, cursor && more);
}

/** `content` takes the function that closes the dialog. */
export function dialog(title, content, kind = "modal") {
  const element = h("dialog", { class: kind, "aria-label": title, closedby: "any", onclose: () => element.remove() });
  const close = () => element.close();
  fill(element, h("header", h("h2", title), button("Close", close, { class: "plain" })), content(close));
  document.body.append(element);
  element.showModal();
  return element;
}

export function confirm(question, consequence, label, action) {
  dialog(question, (close) => [
    h("p", consequence),
    form(() => action().then(close), submit(label), button("Cancel", close)),
  ]);
}

export const report = (error) => notify(problem(error.message));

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
