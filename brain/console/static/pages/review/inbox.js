// A key takes effect on the page at once, and its verdict follows to the server in order. Nothing moves the focus when
// a reply arrives, so however fast someone types, each key goes where they meant it to, and a reason stays a reason.

import { get } from "../../api.js";
import { evidenceFor, standing, statement } from "../../cards.js";
import { fill, h } from "../../dom.js";
import { href, recall, remember } from "../../routing.js";
import { button, empty, paged, problem, report, spaceChooser, warning } from "../../widgets.js";
import { capital, counted, dotted } from "../../words.js";
import { askForReason, describe, enqueue, sendVerdict, verdictButton } from "./verdicts.js";

const KEYS = { approve: "a", reject: "r", quarantine: "q" };
const GIVEN = { approve: "Approved", reject: "Rejected", quarantine: "Quarantined" };
const HELP = {
  j: "next",
  k: "previous",
  a: "approve",
  r: "reject",
  q: "quarantine",
  u: "undo",
  o: "open the source",
  h: "history",
};
const PAGE = 50;
const MOST_AT_ONCE = 1000;
const FEW = 5;

export async function inbox({ query: { document: artifact, space }, me }) {
  const desk = new Desk(Boolean(artifact));
  const load = (cursor) => get("/memories/inbox", { artifact, space, cursor, limit: artifact ? MOST_AT_ONCE : PAGE });
  const [list, source] = await Promise.all([
    paged(load, "memories", (memories, page) => desk.draw(memories, page)),
    artifact && get(`/artifacts/${artifact}`),
  ]);
  desk.resume();
  const help = Object.entries(HELP).map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`));
  const title = source && h("div.line", h("h2.grow", source.name), desk.bulkButtons);
  return [
    !source && spaceChooser("review/inbox", me.where("review"), space),
    fill(desk.element, title, h("p.line.quiet.keys", help), list, desk.lastVerdict),
  ];
}

/** The cards on the page, and the verdicts that have been given on them. A card that has one is hidden. */
class Desk {
  cards = new Map();
  given = [];
  current = null;
  element = h("div.stack.inbox", { tabindex: -1, onkeydown: (event) => this.press(event) });
  lastVerdict = h("div.line.last-verdict", { role: "status" });
  bulkButtons = h("div.line");
  nothing = h("div");

  constructor(isOneDocument) {
    this.isOneDocument = isOneDocument;
  }

  get waiting() {
    return [...this.cards].filter(([, card]) => !card.hidden);
  }

  draw(memories, { warnings, cursor }) {
    const added = memories.slice(this.cards.size);
    for (const memory of added) this.cards.set(memory, this.card(memory));
    const title = warnings.length ? "Nothing that you may read waits for review" : "Nothing waits for review";
    const advice = this.isOneDocument ? "That is all from this document." : "New memories will appear here.";
    fill(this.nothing, !cursor && empty(title, advice));
    this.update();
    return [warnings.map(warning), [...this.cards.values()], this.nothing];
  }

  /** At the card that last had the focus, or the one that has taken its place. */
  resume() {
    const { id, index = 0 } = recall("card") ?? {};
    const { waiting } = this;
    const [, card] = waiting.find(([memory]) => memory.id === id) ?? waiting[index] ?? waiting.at(-1) ?? [];
    card?.setAttribute("autofocus", "");
  }

  card(memory) {
    const onfocusin = () => {
      this.current = this.cards.get(memory);
      remember("card", { id: memory.id, index: this.waiting.findIndex(([other]) => other === memory) });
    };
    const [{ artifact_id, uri }] = memory.evidence;
    const isFromFile = !this.isOneDocument && !uri.startsWith("brain:");
    return h(
      "article.card",
      { tabindex: 0, "aria-label": memory.statement, onfocusin },
      statement(memory),
      h("div.line", standing(memory), h("span.quiet", dotted(memory.space, ...memory.why))),
      memory.caution && warning(memory.caution),
      evidenceFor(memory),
      h("div.report"),
      h(
        "div.line",
        Object.entries(KEYS).map(([verdict, key]) =>
          verdictButton(verdict, memory, (reason) => this.give(verdict, [memory], reason), key),
        ),
        memory.why.includes("in a conflict") && h("a", { href: href("review/conflicts") }, "See both sides"),
        isFromFile && h("a", { href: href("review/inbox", { document: artifact_id }) }, "All from this document"),
      ),
    );
  }

  give(verdict, memories, reason) {
    const step = { verdict, memories };
    const cards = memories.map((memory) => this.cards.get(memory));
    const place = this.waiting.findIndex(([, card]) => card === cards[0]);
    for (const card of cards) card.hidden = true;
    this.given.push(step);
    this.update();
    const [, next] = this.waiting[place] ?? this.waiting.at(-1) ?? [];
    (next ?? this.element).focus();
    if (this.waiting.length < FEW) this.element.querySelector(".more")?.click();
    enqueue(() => sendVerdict(verdict, memories, reason).catch((error) => this.refuse(step, error)));
  }

  refuse(step, error) {
    step.isRefused = true;
    this.given = this.given.filter((other) => other !== step);
    fill(this.restore(step).querySelector(".report"), problem(error.message));
    report(error);
  }

  undo() {
    const step = this.given.pop();
    if (!step) return;
    this.restore(step).focus();
    enqueue(() => step.isRefused || sendVerdict("undo", step.memories).catch(report));
  }

  /** Gives the first of the cards. */
  restore({ memories }) {
    for (const memory of memories) this.cards.get(memory).hidden = false;
    this.update();
    return this.cards.get(memories[0]);
  }

  update() {
    const last = this.given.at(-1);
    this.nothing.hidden = this.waiting.length > 0;
    fill(
      this.lastVerdict,
      last && [h("span.grow", `${GIVEN[last.verdict]} ${describe(last.memories)}`), this.undoer()],
    );
    fill(
      this.bulkButtons,
      ["approve", "reject"].map((verdict) => this.bulkButton(verdict)),
    );
  }

  undoer() {
    return button(["Undo", h("kbd", { "aria-hidden": true }, "u")], () => this.undo(), { "aria-keyshortcuts": "u" });
  }

  /** What is quarantined, or in a conflict, needs a look of its own. */
  bulkButton(verdict) {
    const isPlain = ({ lifecycle, why }) => lifecycle === "candidate" && !why.includes("in a conflict");
    const all = this.waiting.map(([memory]) => memory);
    const memories = all.filter(isPlain);
    const which = memories.length === all.length ? `all ${all.length}` : counted(memories.length, "plain one");
    const ask = () => askForReason(verdict, memories, (reason) => this.give(verdict, memories, reason));
    return memories.length > 1 && button(`${capital(verdict)} ${which}`, ask);
  }

  press(event) {
    const key = event.key.toLowerCase(); // or with Caps Lock on, the reason that follows would be taken as keys
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(HELP, key)) return;
    event.preventDefault();
    const cards = this.waiting.map(([, card]) => card);
    const card = cards.find((card) => card === this.current); // even if a click beside it has taken the focus
    const step = { j: 1, k: -1 }[key];
    if (step) return cards[card ? cards.indexOf(card) + step : 0]?.focus();
    if (event.repeat) return;
    if (key === "u") return this.undo();
    card?.querySelector({ o: ".cite", h: ".statement" }[key] ?? `[aria-keyshortcuts="${key}"]`)?.click();
  }
}
