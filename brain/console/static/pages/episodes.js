import { get } from "../api.js";
import { episodeCard, memoryCard, source } from "../cards.js";
import { h } from "../dom.js";
import { graphAround } from "../graph.js";
import { go } from "../routing.js";
import {
  badge,
  empty,
  facts,
  field,
  form,
  heading,
  input,
  later,
  listing,
  paged,
  section,
  submit,
} from "../widgets.js";
import { day, dotted, moment } from "../words.js";

export async function episodes({ part, query }) {
  if (part === "graph") return [heading("Links"), await graphAround(query.node).then((graph) => h("div.stack", graph))];
  return part ? episode(await get(`/episodes/${part}`)) : overview(query.q);
}

async function overview(query) {
  const none = query
    ? empty("No episode matches", "Try other words, or a file or ticket that the work touched.")
    : empty(
        "No episodes yet",
        "Register a folder of agent or meeting logs with `brain register FOLDER`, then run `brain understand`.",
      );
  const draw = (found) => (!found.length ? none : query ? found.map(episodeCard) : timeline(found));
  return [
    heading("Episodes", "Stretches of work with one goal, drawn from conversations."),
    form(
      (fields) => go("episodes", fields),
      field("Find an episode", input("q", { value: query, type: "search" })),
      submit("Find"),
    ),
    await paged(
      (cursor) => get(query ? "/episodes" : "/recent-episodes", { query, cursor, limit: 50 }),
      "episodes",
      draw,
    ),
  ];
}

function timeline(found) {
  const days = Map.groupBy(found, (each) => day(each.started_at) ?? "Undated");
  return h(
    "ol.timeline",
    [...days].map(([date, those]) => h("li", listing(date, those, episodeCard))),
  );
}

function episode(found) {
  const { session } = found;
  const about = {
    Goal: found.goal,
    Outcome: found.outcome,
    People: session.participants.join(", "),
    Project: dotted(session.project, session.branch),
    Phases: found.phases.join(" → "),
    Files: found.files.join(", "),
    Commits: found.commits.join(", "),
    Tickets: found.tickets.join(", "),
  };
  return [
    heading(found.title),
    h("div.line", badge(found.status), h("span.quiet", moment(found.started_at)), source(found)),
    h("div.card", facts(about)),
    section("Links", later(graphAround(found.id))),
    listing("Memories", found.memories, memoryCard),
  ];
}
