import { get } from "../../api.js";
import { href } from "../../routing.js";
import { heading, tabs } from "../../widgets.js";
import { groups, people } from "./people.js";
import { spaces } from "./spaces.js";
import { tokens } from "./tokens.js";
import { why } from "./why.js";

export async function access({ part, query, me }) {
  const administers = me.where("admin").length > 0;
  const parts = me.isAdmin
    ? { spaces, people, groups, tokens, why }
    : administers
      ? { spaces, tokens, why }
      : { tokens };
  const current = Object.hasOwn(parts, part) ? part : Object.keys(parts)[0];
  const links = Object.fromEntries(Object.keys(parts).map((name) => [name, href(`access/${name}`)]));
  const policy = administers && (await get("/policy"));
  return [heading("Access"), tabs("Access", links, current), await parts[current]({ policy, query, me })];
}
