import { href } from "../../routing.js";
import { heading, tabs } from "../../widgets.js";
import { conflicts } from "./conflicts.js";
import { inbox } from "./inbox.js";
import { memories } from "./memories.js";

const PARTS = { inbox, conflicts, memories };

export async function review({ part, me }) {
  const current = Object.hasOwn(PARTS, part) ? part : "inbox";
  const links = Object.fromEntries(Object.keys(PARTS).map((name) => [name, href(`review/${name}`)]));
  return [heading("Review"), tabs("Review", links, current), await PARTS[current](me)];
}
