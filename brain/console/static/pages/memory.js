// One memory: who said it, on what evidence, and what has become of it.

import { get } from "../api.js";
import { memoryCard, quotation, standing } from "../cards.js";
import { h } from "../dom.js";
import { graphAround } from "../graph.js";
import { refresh } from "../routing.js";
import { badge, button, heading, later, listing, notify, section, warning } from "../widgets.js";
import { capital, dotted, moment, spaced } from "../words.js";
import { conflictCard } from "./review/conflicts.js";
import { sendVerdict, verdictButton, verdictsSent } from "./review/verdicts.js";

const OPEN_VERDICTS = {
  candidate: ["approve", "reject", "quarantine"],
  quarantined: ["approve", "reject"],
  rejected: ["approve"],
  active: ["quarantine", "retract"],
};

export async function memory({ part: id, me }) {
  await verdictsSent();
  const { memory, sources, history, revisions, conflicts, derives_from, supports } = await get(
    `/memories/${id}/explain`,
  );
  const reviews = me.where("review").includes(memory.space);
  const verdicts = (reviews && OPEN_VERDICTS[memory.lifecycle]) || [];
  const last = history.findLast(({ memory_id }) => memory_id === memory.id);
  const canUndo = reviews && last?.user === me.user && ["reviewed", "retracted"].includes(last.kind);
  const offer = (verdict) => verdictButton(verdict, memory, (reason) => give(verdict, reason));
  async function give(verdict, reason) {
    const { memories } = await sendVerdict(verdict, [memory], reason);
    notify(`The memory is now ${memories[0].lifecycle}.`);
    refresh();
  }
  const isLinked = ["active", "candidate"].includes(memory.lifecycle) && !memory.held_for;
  return [
    heading(memory.statement),
    h("div.line", standing(memory), h("span.quiet", dotted(spaced(memory.grade), memory.space, memory.classification))),
    memory.caution && warning(memory.caution),
    h("div.line", verdicts.map(offer), canUndo && button("Undo my verdict", () => give("undo"))),
    listing("In dispute", conflicts, (conflict) => conflictCard(conflict, me)),
    h(
      "div.columns",
      listing("Where it was said", sources, said),
      section(
        "History",
        h(
          "ol.timeline",
          history.map((each) =>
            event(
              each,
              revisions.find(({ id }) => id === each.memory_id && id !== memory.id),
            ),
          ),
        ),
      ),
    ),
    listing(
      "Other revisions",
      revisions.filter((each) => each.id !== memory.id),
      memoryCard,
    ),
    listing("It rests on", derives_from, memoryCard),
    listing("Resting on it", supports, memoryCard),
    isLinked && section("Links", later(graphAround(memory.id))),
  ];
}

function said({ statement, evidence, author, agent, authority }) {
  return h(
    "article.card",
    evidence.length
      ? evidence.map((cited) => quotation(cited, statement))
      : [h("p", statement), warning("its source no longer says this")],
    h("p.quiet", dotted(`${capital(authority)} authority`, author && `proposed by ${author}`, agent)),
  );
}

function event({ kind, lifecycle, user, agent, reason, learned_at }, otherRevision) {
  return h(
    "li",
    h("div.line", h("strong", capital(kind), user && ` by ${user}`, agent && ` (${agent})`), badge(lifecycle)),
    otherRevision && h("p.quiet", `Of “${otherRevision.statement}”`),
    reason && h("p", capital(reason)),
    h("p.quiet", moment(learned_at)),
  );
}
