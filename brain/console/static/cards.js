// Citations, memories and conflicts, as they look on every page.

import { h } from "./dom.js";
import { href } from "./routing.js";
import { openSource } from "./viewer.js";
import { badge, button, warning } from "./widgets.js";
import { dated, day, dotted, fileName, findEcho, place, spaced } from "./words.js";

export function source(cited) {
  return button(dotted(fileName(cited), place(cited.locator)), () => openSource(cited), { class: "cite" });
}

/** `statement` is what was drawn from the quote. Its words are marked there. */
export function quotation(cited, statement) {
  const about = dotted(cited.speaker ?? cited.role, cited.heading, dated(cited));
  return h(
    "figure.quotation",
    h("blockquote", statement ? markEcho(cited.quote, statement) : cited.quote),
    cited.caution && warning(cited.caution),
    h(
      "figcaption.line",
      source(cited),
      h("span.quiet", about),
      cited.status_note && h("span.badge", { class: cited.status !== "accepted" && "warn" }, cited.status_note),
    ),
  );
}

function markEcho(quote, statement) {
  const [start, end] = findEcho(quote, statement) || [];
  const standsOut = end - start < 0.8 * quote.length;
  return standsOut ? [quote.slice(0, start), h("mark", quote.slice(start, end)), quote.slice(end)] : quote;
}

export const evidenceFor = ({ evidence, statement }) =>
  evidence.slice(0, 3).map((cited) => quotation(cited, statement));
export const quoteCard = (cited) => h("article.card", quotation(cited));
export const statement = (memory) => h("a.statement", { href: href(`memory/${memory.id}`) }, memory.statement);

export function standing(memory) {
  const about = dotted(spaced(memory.type), memory.speaker ?? memory.authority, day(memory.time));
  return [badge(memory.lifecycle), h("span.quiet", about)];
}

export function memoryCard(memory) {
  return h(
    "article.card",
    statement(memory),
    memory.caution && warning(memory.caution),
    h("div.line", standing(memory), memory.evidence.slice(0, 3).map(source)),
  );
}

/** The two sides, newer first. `action` may add a button to each. */
export function sides({ memories }, action) {
  const age = (n) => (memories[0].time === memories[1].time ? "Said at the same time" : n ? "Older" : "Newer");
  const side = (memory, n) =>
    h(
      "div.side",
      h("span.eyebrow", age(n)),
      statement(memory),
      h("div.line", standing(memory)),
      evidenceFor(memory),
      action?.(memory),
    );
  return h("div.sides", memories.map(side));
}

export function episodeCard(episode) {
  return h(
    "article.card",
    h("a.statement", { href: href(`episodes/${episode.id}`) }, episode.title),
    episode.outcome && h("p", episode.outcome),
    h("div.line", badge(episode.status), h("span.quiet", day(episode.started_at)), source(episode)),
  );
}
