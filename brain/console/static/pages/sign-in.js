import { send, signIn } from "../api.js";
import { h } from "../dom.js";
import { here, refresh } from "../routing.js";
import { button, field, form, heading, input, problem, prose, submit } from "../widgets.js";

/** Finishes a sign-in that the URL carries, from `brain open` or the identity provider, and wipes it from there. */
export async function arrive() {
  const { code, state, error } = Object.fromEntries(new URLSearchParams(location.search));
  const { link } = here().page === "enter" ? here().query : {};
  if (!link && !state) return;
  history.replaceState(null, "", location.pathname + (sessionStorage.getItem("destination") ?? ""));
  sessionStorage.removeItem("destination");
  if (error) throw new Error("the identity provider did not sign you in");
  await (link ? signIn("link", { secret: link }) : signIn("provider", { code, state }));
}

export async function signInPage(reason) {
  const { provider } = await send("GET", "console/ways");
  return h(
    "div.card.welcome",
    heading("Sign in", prose("Run `brain open` for a link that signs you in.")),
    reason && problem(reason),
    provider && button("Sign in with your company account", leaveForProvider, { class: "primary", autofocus: true }),
    form(
      ({ secret }) => signIn("token", { secret }).then(refresh),
      field("Token", input("secret", { type: "password", required: true, autofocus: !provider })),
      submit("Sign in with a token"),
    ),
    h("p.quiet", prose("An admin makes one with `brain token create NAME`.")),
  );
}

async function leaveForProvider() {
  sessionStorage.setItem("destination", location.hash);
  location.assign((await send("POST", "console/attempts")).url);
}
