import { tabbed } from "../../widgets.js";
import { conflicts } from "./conflicts.js";
import { documents } from "./documents.js";
import { inbox } from "./inbox.js";
import { memories } from "./memories.js";
import { verdictsSent } from "./verdicts.js";

export async function review(request) {
  await verdictsSent();
  return tabbed("Review", { inbox, documents, conflicts, memories }, request);
}
