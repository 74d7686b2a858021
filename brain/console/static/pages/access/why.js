import { get } from "../../api.js";
import { h } from "../../dom.js";
import { go } from "../../routing.js";
import {
  badge,
  empty,
  field,
  form,
  input,
  later,
  prose,
  select,
  submit,
  suggestions,
  table,
  warning,
} from "../../widgets.js";
import { CLASSIFICATIONS, capital, dotted } from "../../words.js";
import { ACTIONS } from "./amending.js";

export function why({ policy, query: { user, target, action, classification = "internal" } }) {
  const answer = () => get(user ? "/policy/explain" : "/policy/who", { user, target, action, classification });
  return [
    form(
      (fields) => go("access/why", fields),
      field("Person", input("user", { value: user, list: "people", placeholder: "Anyone" })),
      field("Action", select("action", ACTIONS, action)),
      field("Space or source id", input("target", { value: target, list: "paths", required: true })),
      field("Classification", select("classification", CLASSIFICATIONS, classification)),
      submit("Explain"),
    ),
    suggestions(
      "people",
      policy.users.map(({ name }) => name),
    ),
    suggestions(
      "paths",
      policy.spaces.map(({ path }) => path),
    ),
    target
      ? later(answer().then((reply) => [reply.warnings.map(warning), decisions(reply)]))
      : empty(
          "Why can someone read this, or not?",
          "Name a person to see the rule that decides. Leave the person out to see everyone who can.",
        ),
  ];
}

function decisions({ decisions }) {
  if (!decisions.length) return empty("No one can", "Add a rule under Spaces to let someone in.");
  return table("Decisions", decisions, {
    Person: ({ user }) => h("strong", user),
    Decision: ({ allowed }) => badge(allowed ? "allowed" : "denied"),
    Where: ({ sheet, space, classification }) => dotted(sheet, space, classification),
    Why: ({ reason, chain }) => [prose(capital(reason)), chain.length > 1 && h("p.quiet", chain.join(" → "))],
  });
}
