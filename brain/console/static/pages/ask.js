import { tableCard, writtenAnswer } from "../answers.js";
import { post } from "../api.js";
import { episodeCard, memoryCard, quotation, quoteCard, sides, source } from "../cards.js";
import { h } from "../dom.js";
import { nodeLink } from "../graph.js";
import { go } from "../routing.js";
import * as w from "../widgets.js";
import { counted, day, fileName, spaced } from "../words.js";
import { welcome } from "./welcome.js";

const VERDICTS = {
  supported: "The sources that you may read bear this out.",
  contradicted: "The sources that you may read say otherwise.",
  disputed: "The sources that you may read disagree with each other.",
  unknown: "Nothing that you may read settles this.",
};

const ANSWERED = "The sources that you may read answer this.";

const MODES = { answer: "Answer", context: "Get context", verify: "Verify claim" };

const COVERAGE = {
  answered: "This seems to hold the answer.",
  related: "No clear answer was found, so this is the closest text.",
  nothing: "Nothing that you may read bears on this. Try other words or a wider space.",
};

export async function ask({ query: { q, space, as_of, mode }, me }) {
  mode = Object.hasOwn(MODES, mode) ? mode : "answer";
  async function context(warned = []) {
    const found = await post("/context", { task: q, space, as_of });
    return pack({ ...found, warnings: found.warnings.filter((warning) => !warned.includes(warning)) });
  }
  const replies = {
    answer: () => writtenAnswer({ question: q, space, as_of }, context),
    context,
    verify: () => post("/verify", { claim: q, space, when: as_of }).then(report),
  };
  return [w.heading("Ask"), question({ q, space, as_of, mode }, me), w.later(q ? replies[mode]() : welcome(me))];
}

function question({ q, space, as_of, mode }, me) {
  const choice = (value, attributes) => h("button", { name: "mode", value, ...attributes }, MODES[value]);
  return w.form(
    (fields) => go("ask", fields),
    choice(mode, { hidden: true }), // Enter presses a form's first button
    h("div.question", w.field("Question, task or claim", w.input("q", { value: q, required: true, autofocus: true }))),
    w.spaceFilter(me.where("read"), space),
    w.field("As of the start of (UTC)", w.input("as_of", { type: "date", value: as_of })),
    h(
      "div.line",
      Object.keys(MODES).map((value) => choice(value, { class: value === mode && "primary" })),
    ),
  );
}

const hasFigure = (table) => table.computed?.is_figure;

function pack({ omitted, tokens, text, ...contents }) {
  const { coverage, missing_words, warnings, conflicts, memories, evidence, episodes, tables, unquoted } = contents;
  const missing = missing_words.length > 0 ? ` No readable source has: ${missing_words.join(", ")}.` : "";
  const cutOff = unquoted.length > 0 && " A service did not answer, so there may be more.";
  const leftOut = omitted.evidence + omitted.memories + omitted.episodes;
  const copy = () => navigator.clipboard.writeText(text).then(() => w.notify("Copied."));
  return [
    h("div.card.line.coverage", w.badge(coverage), h("span.grow", COVERAGE[coverage], missing, cutOff)),
    warnings.map(w.warning),
    w.listing("In dispute", conflicts, (conflict) => h("article.card", sides(conflict))),
    memories.length > 0 && w.section("Memories", h("div.tiles", memories.map(memoryCard))),
    w.listing("Computed", tables.filter(hasFigure), tableCard),
    w.listing("Evidence", evidence, quoteCard),
    w.listing(
      "Sampled tables",
      tables.filter((table) => !hasFigure(table)),
      tableCard,
    ),
    w.unquotedListing(unquoted),
    w.listing("Episodes", episodes, episodeCard),
    coverage !== "nothing" &&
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
    quotation(citation, statement),
    until && h("p.quiet", `Replaced on ${day(until)}: ${replaced_by.join(" ")}`),
    caution && w.warning(caution),
  );
}

function step(link) {
  const kind = h("span.quiet", ` ${spaced(link.kind)}${link.observed ? "" : " (inferred)"} `);
  return h("li", nodeLink(link.source), kind, nodeLink(link.target), " ", link.citation && source(link.citation));
}
