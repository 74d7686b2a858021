import { get } from "../../api.js";
import { memoryCard } from "../../cards.js";
import { go } from "../../routing.js";
import { empty, field, form, input, paged, select, spaceFilter, submit } from "../../widgets.js";

const LIFECYCLES = [
  ["", "Active or unreviewed"],
  ..."active candidate quarantined rejected retracted superseded stale".split(" "),
];

export async function memories({ query: { q, lifecycle, space }, me }) {
  const none =
    q || lifecycle || space
      ? empty("No memory matches", "Try other words, or another state.")
      : empty("No memories yet", "They are drawn from logs and documents as those are read, and proposed by agents.");
  const load = (cursor) => get("/memories", { query: q, lifecycle, space, limit: 50, cursor });
  return [
    form(
      (fields) => go("review/memories", fields),
      field("About", input("q", { value: q, type: "search" })),
      field("State", select("lifecycle", LIFECYCLES, lifecycle)),
      spaceFilter(me.where("read"), space),
      submit("Find"),
    ),
    await paged(load, "memories", (found) => (found.length ? found.map(memoryCard) : none)),
  ];
}
