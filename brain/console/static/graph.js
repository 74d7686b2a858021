// The links around an episode or a memory, drawn and listed.
//
// The node asked about stands in the middle. What it points to goes on the right, and what points to it on the left,
// so that every arrow reads from left to right and no two cross. Choosing a neighbour opens it.

import { get } from "./api.js";
import { source } from "./cards.js";
import { h, svg } from "./dom.js";
import { href } from "./routing.js";
import { sourceQuery } from "./viewer.js";
import { empty, scrolling, table } from "./widgets.js";
import { counted, spaced } from "./words.js";

const BOX = { width: 244, height: 68 };
const GAP = { x: 128, y: 12 };
const MOST_A_SIDE = 12;

export function nodeHref({ id, kind, artifact_id, locator }) {
  if (id.includes(":")) return href("episodes/graph", { node: id });
  if (kind === "passage")
    return href("sources/browse", { path: artifact_id, ...sourceQuery({ artifact_id, locator }) });
  if (["artifact", "session"].includes(kind)) return href("sources/browse", { path: artifact_id ?? id });
  return href(`${kind === "episode" ? "episodes" : "memory"}/${id}`);
}

export const nodeLink = (node) => h("a", { href: nodeHref(node) }, node.label);

export async function graphAround(node) {
  const { center, links, stopped_at } = await get("/graph", { node });
  if (!links.length) return empty("No links yet", "Links appear when sources name the same files, tickets or causes.");
  const columns = {
    From: (link) => nodeLink(link.source),
    Link: (link) => spaced(link.kind),
    To: (link) => nodeLink(link.target),
    Basis: (link) => [
      h("p.quiet", link.observed ? "Stated" : "Inferred", link.reason && `: ${link.reason}`),
      link.citation && source(link.citation),
    ],
  };
  return [
    scrolling("Graph", drawing(center, links)),
    h("p.quiet", "A solid line is stated by a source. A dashed line is inferred."),
    stopped_at.length > 0 && h("p.quiet", "There are more links than can be shown here."),
    h(
      "details",
      h("summary", `All ${counted(links.length, "link")}, with their evidence`),
      table("Links", links, columns),
    ),
  ];
}

function drawing(center, links) {
  const inward = links.filter((link) => link.source.id !== center.id).slice(0, MOST_A_SIDE);
  const outward = links.filter((link) => link.source.id === center.id).slice(0, MOST_A_SIDE);
  const height = Math.max(inward.length, outward.length) * (BOX.height + GAP.y);
  const step = BOX.width + GAP.x;
  const middle = { x: inward.length ? step : 0, y: height / 2 };
  const width = middle.x + BOX.width + (outward.length ? step : 0);
  const at = (x, n, count) => ({ x, y: middle.y + (n - (count - 1) / 2) * (BOX.height + GAP.y) });
  const left = inward.map((link, n) => ({ link, point: at(0, n, inward.length) }));
  const right = outward.map((link, n) => ({ link, point: at(middle.x + step, n, outward.length) }));
  return svg(
    "svg.graph",
    { viewBox: `-12 -12 ${width + 24} ${height + 24}`, width: width + 24, height: height + 24 },
    left.map(({ link, point }) => [edge(link, point, middle, "start"), box(link.source, point)]),
    right.map(({ link, point }) => [edge(link, middle, point, "end"), box(link.target, point)]),
    box(center, middle, "center"),
  );
}

/** The label goes at the outer end, where the lines have parted. */
function edge(link, from, to, anchor) {
  const [x1, x2] = [from.x + BOX.width, to.x - 2];
  const [bend, stop] = anchor === "start" ? [x1 + 76, x2 - 8] : [x1, x2 - 84];
  const half = (bend + stop) / 2;
  const label = anchor === "start" ? { x: x1 + 6, y: from.y - 6 } : { x: x2 - 10, y: to.y - 6 };
  return svg(
    "g.edge",
    { class: !link.observed && "inferred" },
    svg("path", { d: `M${x1} ${from.y} H${bend} C${half} ${from.y} ${half} ${to.y} ${stop} ${to.y} H${x2}` }),
    svg("polygon", { points: `${x2},${to.y} ${x2 - 7},${to.y - 4} ${x2 - 7},${to.y + 4}` }),
    svg("text", { ...label, "text-anchor": anchor }, spaced(link.kind)),
  );
}

function box(node, { x, y }, role) {
  const content = [h("small", spaced(node.kind)), h("span", node.label)];
  const link = h("a.node", { href: nodeHref(node), class: role, title: node.label }, content);
  return svg("foreignObject", { x, y: y - BOX.height / 2, ...BOX }, link);
}
