// Requests to the server. Paths are relative, so the console also works under a proxy's prefix.

const KEY = `session-key:${location.pathname}`;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const get = (path, query = {}) => send("GET", `v1${path}?${new URLSearchParams(given(query))}`);
export const post = (path, body = {}) => send("POST", `v1${path}`, given(body));
export const remove = (path) => send("DELETE", `v1${path}`);
export const hasSession = () => localStorage.getItem(KEY) !== null;

export async function signIn(way, proof) {
  localStorage.setItem(KEY, (await send("POST", `console/session/${way}`, proof)).key);
}

export async function signOut() {
  await send("DELETE", "console/session");
  endSession();
}

export async function send(method, path, body) {
  return readJson(await open(method, path, body));
}

/** The events of a reply that comes a line of JSON at a time. */
export async function* stream(path, body) {
  const response = await open("POST", `v1${path}`, given(body));
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (pending + read.value).split("\n");
    pending = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw new Refusal(500, event.error);
      yield event;
    }
  }
}

async function open(method, path, body) {
  const headers = { "Content-Type": "application/json", "Brain-Session-Key": localStorage.getItem(KEY) ?? "" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Refusal(0, "the brain does not answer; if it is on this machine, start it with `brain up`");
  });
  if (response.ok) return response;
  const reply = await readJson(response);
  if (response.status === 401 && path.startsWith("v1") && hasSession()) endSession(reply.error);
  throw new Refusal(response.status, reply.error);
}

const readJson = (response) => response.json().catch(() => ({ error: `the server answered HTTP ${response.status}` }));

function endSession(reason) {
  localStorage.removeItem(KEY);
  dispatchEvent(new CustomEvent("signedout", { detail: reason }));
}

// Another tab has signed out, or in as someone else.
addEventListener("storage", ({ key }) => [KEY, null].includes(key) && dispatchEvent(new CustomEvent("signedout")));

/** The fields that have a value. A form's blank field means "not given". */
export const given = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => (value ?? "") !== ""));
