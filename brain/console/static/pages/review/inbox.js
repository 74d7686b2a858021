// The keys work only while the focus is in the inbox, so they never take a letter from a text field.

import { get } from "../../api.js";
import { quotation, standing, statement } from "../../cards.js";
import { fill, h } from "../../dom.js";
import { href, refresh } from "../../routing.js";
import { empty, warning } from "../../widgets.js";
import { dotted } from "../../words.js";
import { verdictButton } from "./verdicts.js";

const KEYS = { approve: "a", reject: "r", quarantine: "q" };
const HELP = {
  j: "next",
  k: "previous",
  a: "approve",
  r: "reject",
  q: "quarantine",
  o: "open the source",
  h: "history",
};

export async function inbox(me) {
  const { memories } = await get("/memories/inbox", { limit: 50 });
  if (!memories.length) {
    const reviews = me.where("review").join(", ") || "no space; an admin can allow it under Access";
    return empty(
      "Nothing waits for review",
      `New memories from logs and agents will appear here. You review in ${reviews}.`,
    );
  }
  const help = Object.entries(HELP).map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`));
  return [h("p.line.quiet.keys", help), h("div.stack.inbox", { onkeydown }, memories.map(item))];
}

function item(memory, n) {
  const card = h("article.card", { tabindex: 0, autofocus: n === 0, "aria-label": memory.statement });
  const verdicts = Object.entries(KEYS).map(([verdict, key]) =>
    verdictButton(verdict, memory, () => dismiss(card), key),
  );
  return fill(
    card,
    statement(memory),
    h("div.line", standing(memory), h("span.quiet", dotted(memory.space, ...memory.why))),
    memory.caution && warning(memory.caution),
    memory.evidence.slice(0, 3).map(quotation),
    h(
      "div.line",
      verdicts,
      memory.why.includes("in a conflict") && h("a", { href: href("review/conflicts") }, "See both sides"),
    ),
  );
}

function dismiss(card) {
  const next = card.nextElementSibling ?? card.previousElementSibling;
  document.querySelector("dialog")?.close(); // nothing behind a dialog can take the focus
  card.remove();
  if (next) next.focus();
  else refresh();
}

function onkeydown(event) {
  const card = event.target.closest(".card");
  const moves = { j: card.nextElementSibling, k: card.previousElementSibling };
  const target = { o: ".cite", h: ".statement" }[event.key] ?? `[aria-keyshortcuts="${event.key}"]`;
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(HELP, event.key)) return;
  event.preventDefault();
  if (event.key in moves) moves[event.key]?.focus();
  else if (!event.repeat) card.querySelector(target)?.click();
}
