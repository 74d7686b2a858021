import { get } from "../../api.js";
import { memoryCard } from "../../cards.js";
import { empty, paged } from "../../widgets.js";

export function memories() {
  const none = empty(
    "No memories yet",
    "They are drawn from logs and documents by `brain understand`, and proposed by agents.",
  );
  const load = (cursor) => get("/memories", { limit: 50, cursor });
  return paged(load, "memories", (found) => (found.length ? found.map(memoryCard) : none));
}
