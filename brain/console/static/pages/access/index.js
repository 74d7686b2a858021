import { get } from "../../api.js";
import { tabbed } from "../../widgets.js";
import { groups, people } from "./people.js";
import { spaces } from "./spaces.js";
import { tokens } from "./tokens.js";
import { why } from "./why.js";

export async function access(request) {
  const { me } = request;
  const administers = me.where("admin").length > 0;
  const parts = {
    ...(administers && { spaces }),
    ...(me.isAdmin && { people, groups }),
    tokens,
    ...(me.may_ask_about_others && { why }),
  };
  return tabbed("Access", parts, { ...request, policy: administers && (await get("/policy")) });
}
