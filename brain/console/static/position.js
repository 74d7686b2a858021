// Back, Forward and Reload return to where the reader was. A browser cannot do that for a page that is drawn late.

import { recall, remember } from "./routing.js";
import { loaded } from "./widgets.js";

const PAUSE_MILLISECONDS = 150; // browsers limit how often the history may be written
let isHeld = true;
let pause;

history.scrollRestoration = "manual";

/** Stops noting the position while one page gives way to the next. Gives the one to return to. */
export function holdPosition(inPlace) {
  const top = inPlace && !isHeld ? scrollY : (recall("top") ?? 0);
  isHeld = true;
  return top;
}

export async function returnTo(top, isCurrent) {
  scrollTo(0, top);
  if (top > 0) await loaded();
  if (!isCurrent()) return;
  if (top > 0) scrollTo(0, top);
  isHeld = false;
}

function note() {
  if (!isHeld) remember("top", scrollY);
}

addEventListener("click", note, { capture: true });
addEventListener("submit", note, { capture: true });
addEventListener("beforeunload", note);
addEventListener("popstate", () => clearTimeout(pause)); // or the last page's position would be noted for this one
addEventListener("scroll", () => {
  clearTimeout(pause);
  pause = setTimeout(note, PAUSE_MILLISECONDS);
});
