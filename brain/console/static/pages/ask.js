import { tableCard, writtenAnswer } from "../answers.js";
import { get, post } from "../api.js";
import { episodeCard, memoryCard, quotation, quoteCard, sides, source } from "../cards.js";
import { h } from "../dom.js";
import { nodeLink } from "../graph.js";
import { go } from "../routing.js";
import * as w from "../widgets.js";
import { counted, day, fileName, spaced } from "../words.js";

const VERDICTS = {
  supported: "The sources that you may read bear this out.",
  contradicted: "The sources that you may read say otherwise.",
  disputed: "The sources that you may read disagree with each other.",
  unknown: "Nothing that you may read settles this.",
};

const ANSWERED = "The sources that you may read answer this.";

export async function ask({ query, me }) {
  const { q, space, as_of, mode } = query;
  function answer() {
    if (mode === "verify") return post("/verify", { claim: q, space, when: endOf(as_of) }).then(report);
    if (mode === "answer") return writtenAnswer({ question: q, space, as_of: endOf(as_of) });
    return post("/context", { task: q, space, as_of: endOf(as_of) }).then(pack);
  }
  return [w.heading("Ask"), question(query, me), w.later(q ? answer() : invitation())];
}

const endOf = (date) => date && new Date(`${date}T23:59:59`).toISOString();

function question({ q, space, as_of }, me) {
  const spaces = [["", "Everywhere"], ...me.where("read").filter((path) => path !== "/")];
  return w.form(
    (fields) => go("ask", fields),
    h("div.question", w.field("Question, task or claim", w.input("q", { value: q, required: true, autofocus: true }))),
    w.field("Space", w.select("space", spaces, space)),
    w.field("As of", w.input("as_of", { type: "date", value: as_of })),
    w.submit("Get context"),
    h("button", { type: "submit", name: "mode", value: "answer" }, "Answer"),
    h("button", { type: "submit", name: "mode", value: "verify" }, "Verify claim"),
  );
}

async function invitation() {
  const { artifacts } = await get("/artifacts", { limit: 1 });
  return artifacts.length
    ? w.empty(
        "Ask in plain words",
        "Get a short cited answer or the pack that an agent would get, or have a claim weighed against the sources.",
      )
    : w.empty(
        "There is nothing that you may read yet",
        "Run `brain demo`, or `brain register FOLDER` and `brain understand`. In a team, ask an admin for access.",
      );
}

const hasFigure = (table) => table.computed?.is_figure;

function pack({ omitted, tokens, text, ...contents }) {
  const { coverage, missing_words, warnings, conflicts, memories, evidence, episodes, tables } = contents;
  if (coverage === "nothing") {
    return [
      warnings.map(w.warning),
      w.empty("Nothing that you may read bears on this", "Try other words or a wider space."),
    ];
  }
  const missing = missing_words.length > 0 ? ` No readable source has: ${missing_words.join(", ")}.` : "";
  const leftOut = omitted.evidence + omitted.memories + omitted.episodes;
  const copy = () => navigator.clipboard.writeText(text).then(() => w.notify("Copied."));
  return [
    warnings.map(w.warning),
    coverage === "related" && w.warning(`No clear answer was found, so this is the closest text.${missing}`),
    w.listing("In dispute", conflicts, (conflict) => h("article.card", sides(conflict))),
    memories.length > 0 && w.section("Memories", h("div.tiles", memories.map(memoryCard))),
    w.listing("Computed", tables.filter(hasFigure), tableCard),
    w.listing("Evidence", evidence, quoteCard),
    w.listing("Sampled tables", tables.filter((table) => !hasFigure(table)), tableCard),
    w.listing("Episodes", episodes, episodeCard),
    h(
      "details",
      h(
        "summary",
        `As an agent gets it: ${counted(tokens.used, "token")}`,
        leftOut > 0 && `, with ${counted(leftOut, "item")} left out`,
      ),
      h("pre.card", text),
      navigator.clipboard && w.button("Copy", copy),
    ),
  ];
}

function report({ verdict, reason, closest, is_question, warnings, missing, stability, paths, ...weighed }) {
  const pivot = ({ name, verdict }) => h("p.quiet", `Without ${name}, the verdict would be: ${verdict}.`);
  return [
    h(
      "div.card",
      h(
        "div.line.verdict",
        w.badge(verdict),
        h("strong", is_question && verdict === "supported" ? ANSWERED : VERDICTS[verdict]),
      ),
      h("p.quiet", reason),
      missing.parts.length > 0 && h("p.quiet", `The evidence does not cover: ${missing.parts.join(", ")}.`),
      stability.pivots.map(pivot),
    ),
    warnings.map(w.warning),
    missing.sources.map((each) => w.warning(`${fileName(each)} may bear on this, but ${each.reason}`)),
    h(
      "div.columns",
      w.listing("For", weighed.supporting, finding),
      w.listing("Against", weighed.contradicting, finding),
    ),
    w.listing(
      "Closest evidence",
      closest.filter(({ stance }) => !stance),
      finding,
    ),
    w.listing("What led to it", paths, (path) => h("ol.card.steps", path.map(step))),
    w.listing("No longer holds", weighed.superseded, finding),
    w.listing("Not counted", weighed.discounted, finding),
    w.listing("Said since", weighed.later, finding),
  ];
}

function finding({ statement, citation, caution, until, replaced_by }) {
  return h(
    "article.card",
    statement !== citation.quote && h("p.statement", statement),
    quotation(citation),
    until && h("p.quiet", `Replaced on ${day(until)}: ${replaced_by.join(" ")}`),
    caution && w.warning(caution),
  );
}

function step(link) {
  const kind = h("span.quiet", ` ${spaced(link.kind)}${link.observed ? "" : " (inferred)"} `);
  return h("li", nodeLink(link.source), kind, nodeLink(link.target), " ", link.citation && source(link.citation));
}
