// Finds out who is here, and draws the page that the URL names.

import { get, hasSession, signOut } from "./api.js";
import { fill, h } from "./dom.js";
import { access } from "./pages/access/index.js";
import { ask } from "./pages/ask.js";
import { audit } from "./pages/audit.js";
import { episodes } from "./pages/episodes.js";
import { memory } from "./pages/memory.js";
import { review } from "./pages/review/index.js";
import { arrive, signInPage } from "./pages/sign-in.js";
import { sources } from "./pages/sources/index.js";
import { holdPosition, returnTo } from "./position.js";
import { here, href } from "./routing.js";
import { reopenSource } from "./viewer.js";
import { button, empty, heading, problem } from "./widgets.js";
import { CLASSIFICATIONS, capital } from "./words.js";

const PAGES = { ask, review, episodes, sources, access, audit, memory };
const main = document.querySelector("main");
let latest = 0;

async function show({ reason, inPlace } = {}) {
  const turn = ++latest;
  const top = holdPosition(inPlace);
  main.setAttribute("aria-busy", true);
  const { me, content } = await compose(reason).catch((error) => ({
    content: [heading("This page cannot be shown"), problem(error.message), button("Try again", () => show())],
  }));
  if (turn !== latest) return;
  if (me || !hasSession()) drawBar(me);
  if (!inPlace) removeDialogs();
  fill(main, content).removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1").textContent} · Company Brain`;
  (main.querySelector("[autofocus]") ?? main).focus();
  if (me) reopenSource();
  await returnTo(top, () => turn === latest);
}

/** At once, since the next page may be slow to come, or fail to. */
function clear() {
  removeDialogs();
  drawBar();
  fill(main);
  fill(document.getElementById("notice"));
  document.title = "Company Brain";
}

function removeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
}

async function compose(reason) {
  const refusal = await arrive().catch((error) => error.message);
  if (!hasSession()) return { content: await signInPage(refusal ?? reason) };
  const [who, { spaces }] = await Promise.all([get("/me"), get("/spaces")]);
  const where = (action) => spaces.filter((space) => space.actions.includes(action)).map((space) => space.path);
  const classifications = CLASSIFICATIONS.slice(0, CLASSIFICATIONS.indexOf(who.clearance) + 1);
  const me = { ...who, where, classifications, isAdmin: where("admin").includes("/") };
  const draw = Object.hasOwn(PAGES, here().page) ? PAGES[here().page] : notFound;
  const content = await draw({ ...here(), me }).catch((error) => [
    heading(capital(here().page)),
    problem(error.message),
  ]);
  return { me, content };
}

async function notFound() {
  return [heading("Not found"), empty("There is no such page", "Choose one of the sections.")];
}

function drawBar(me) {
  const names = me ? ["ask", "review", "episodes", "sources", "access", ...(me.isAdmin ? ["audit"] : [])] : [];
  const link = (name) => h("a", { href: href(name), "aria-current": name === here().page && "page" }, capital(name));
  fill(document.getElementById("sections"), names.map(link));
  fill(document.getElementById("account"), me && [h("span", me.user), button("Sign out", signOut, { class: "plain" })]);
}

addEventListener("hashchange", () => show());
addEventListener("refresh", () => show({ inPlace: true }));
addEventListener("signedout", (event) => {
  clear();
  show({ reason: event.detail });
});
show();
