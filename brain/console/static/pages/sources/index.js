import { tabbed } from "../../widgets.js";
import { browse } from "./browse.js";
import { connections } from "./connections.js";
import { files } from "./files.js";
import { glossary } from "./glossary.js";
import { tables } from "./tables.js";

export function sources(request) {
  return tabbed("Sources", { files, browse, tables, glossary, ...(request.me.isAdmin && { connections }) }, request);
}
