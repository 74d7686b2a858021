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
