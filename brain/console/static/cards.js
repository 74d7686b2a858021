// Citations, memories and conflicts, as they look on every page.

import { h } from "./dom.js";
import { href } from "./routing.js";
import { openSource } from "./viewer.js";
import { badge, button, warning } from "./widgets.js";
import { day, dotted, fileName, place, spaced } from "./words.js";

export function source(cited) {
  return button(dotted(fileName(cited), place(cited.locator)), () => openSource(cited), { class: "cite" });
}

export function quotation(cited) {
  const about = dotted(cited.speaker ?? cited.role, cited.heading, day(cited.time));
  return h(
    "figure.quotation",
    h("blockquote", cited.quote),
    cited.caution && warning(cited.caution),
    h("figcaption.line", source(cited), h("span.quiet", about)),
  );
}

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
      memory.evidence.slice(0, 3).map(quotation),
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
