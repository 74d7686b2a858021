import { tabbed } from "../../widgets.js";
import { browse } from "./browse.js";
import { files } from "./files.js";
import { glossary } from "./glossary.js";
import { tables } from "./tables.js";

export const sources = (request) => tabbed("Sources", { files, browse, tables, glossary }, request);
