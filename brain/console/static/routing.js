// Where the reader is. It is all in the URL's fragment, so a question never reaches an access log.

import { given } from "./api.js";

export function here() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
  const [page, part] = path.split("/");
  return { page: page || "ask", part, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(path, query = {}) {
  const search = String(new URLSearchParams(given(query)));
  return `#/${path}${search && `?${search}`}`;
}

export function go(path, query) {
  if (location.hash === href(path, query)) refresh();
  else location.hash = href(path, query);
}

export const refresh = () => dispatchEvent(new Event("refresh"));

/** Changes the URL's query without drawing the page again. */
export function amendQuery(fields) {
  const { page, part, query } = here();
  history.replaceState(history.state, "", href(part ? `${page}/${part}` : page, { ...query, ...fields }));
}

/** What this entry of the browser's history keeps through Back and Reload. */
export const recall = (name) => history.state?.[name];
export function remember(name, value) {
  try {
    history.replaceState({ ...history.state, [name]: value }, "");
  } catch {
    // Safari refuses when it is asked too often, and the place is then a little out of date.
  }
}
