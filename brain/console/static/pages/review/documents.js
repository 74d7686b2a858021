import { get } from "../../api.js";
import { h } from "../../dom.js";
import { href } from "../../routing.js";
import { empty, paged, spaceChooser, table } from "../../widgets.js";
import { fileName } from "../../words.js";

const COLUMNS = {
  Document: (source) => [
    h("a", { href: href("review/inbox", { document: source.id }) }, fileName(source)),
    !fileName(source).startsWith(source.title) && h("p.quiet", source.title),
  ],
  Waiting: ({ waiting }) => waiting.toLocaleString(),
};

export async function documents({ query: { space }, me }) {
  const none = empty(
    "No document has memories waiting",
    "Here you can approve or reject a document's memories together.",
  );
  const load = (cursor) => get("/memories/inbox/documents", { space, cursor });
  const draw = (found) => (found.length ? table("Documents", found, COLUMNS) : none);
  return [spaceChooser("review/documents", me.where("review"), space), await paged(load, "documents", draw)];
}
