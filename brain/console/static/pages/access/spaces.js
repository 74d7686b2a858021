import { h } from "../../dom.js";
import { href } from "../../routing.js";
import { badge, button, empty, field, form, input, select, submit, table } from "../../widgets.js";
import { readable } from "../../words.js";
import { ACTIONS, amend, subjectsOf } from "./amending.js";

const PRIVATE = "/users";

const parentOf = (path) => (path === "/" ? null : path.slice(0, path.lastIndexOf("/")) || "/");
const linkTo = (path, label, attributes) =>
  h("a", { href: href("access/spaces", { space: path }), ...attributes }, label);

export function spaces({ policy, query, me }) {
  const byPath = new Map(policy.spaces.map((space) => [space.path, space]));
  const sorted = policy.spaces.toSorted((a, b) => a.path.localeCompare(b.path));
  const chosen = byPath.get(query.space) ?? sorted[0];
  const children = Map.groupBy(sorted, ({ path }) => (byPath.has(parentOf(path)) ? parentOf(path) : null));
  const branch = (parent) =>
    children.has(parent) &&
    h(
      "ul",
      children.get(parent).map(({ path, sealed }) => {
        const label = [parent ? path.split("/").at(-1) : path, sealed && badge("sealed")];
        return h(
          "li",
          linkTo(path, label, { "aria-current": path === chosen.path && "page", autofocus: path === query.space }),
          branch(path),
        );
      }),
    );
  return h("div.split", h("nav.card.tree", { "aria-label": "Spaces" }, branch(null)), details(policy, chosen, me));
}

function details(policy, { path, sealed }, me) {
  const seal = () =>
    amend(policy, { op: "set_space", space: path, sealed: !sealed }, `${sealed ? "Unseal" : "Seal"} ${path}`);
  const isFixed = ["/", PRIVATE].includes(path) || parentOf(path) === PRIVATE;
  const add = ({ name }) => amend(policy, { op: "set_space", space: `${path}/${name}` });
  const roots = policy.roots.filter((root) => root.space === path);
  return h(
    "div.stack",
    h(
      "div.line",
      h("h2.grow", path),
      me.may_ask_about_others && h("a", { href: href("access/why", { target: path }) }, "Who can read it?"),
      !isFixed && button(sealed ? "Unseal" : "Seal", seal),
    ),
    h(
      "p.quiet",
      sealed
        ? "This space is sealed: allows from above do not enter it."
        : "Rules flow down from above, and a deny beats an allow.",
    ),
    rules(policy, path),
    ruleForm(policy, path, me),
    path !== PRIVATE &&
      form(add, field("New space inside this one", input("name", { required: true })), h("button", "Add space")),
    roots.map(({ uri }) => h("p.quiet", "Its writers may register files under ", h("code", readable(uri)))),
  );
}

/** The rules on the space, and then those above it that still count here. */
function rules(policy, path) {
  const bearing = [];
  for (let space = path, isOpen = true; space; space = parentOf(space)) {
    const enters = (rule) => isOpen || rule.effect === "deny" || rule.action === "admin";
    bearing.push(...policy.rules.filter((rule) => rule.space === space && enters(rule)));
    isOpen &&= !policy.spaces.find((each) => each.path === space)?.sealed;
  }
  if (!bearing.length) return empty("No rules here", "Add one below to let a person or a group in.");
  const revoke = ({ subject, action }) =>
    button("Remove", () => amend(policy, { op: "revoke", subject, action, space: path }), {
      class: "plain",
      "aria-label": `Remove the ${action} rule for ${subject}`,
    });
  return table("Rules", bearing, {
    Effect: ({ effect }) => badge(effect),
    Who: ({ subject }) => subject,
    Action: ({ action }) => action,
    Set: (rule) => (rule.space === path ? ["here ", revoke(rule)] : ["on ", linkTo(rule.space, rule.space)]),
  });
}

function ruleForm(policy, space, me) {
  // Only the admins of / may list people and groups.
  const who = me.isAdmin
    ? select("subject", [["", "Choose…"], ...subjectsOf(policy)], "", { required: true })
    : input("subject", { required: true, placeholder: "user:NAME or group:NAME" });
  return form(
    (rule) => amend(policy, { ...rule, space }),
    field("Effect", select("op", ["allow", "deny"])),
    field("Who", who),
    field("Action", select("action", ACTIONS)),
    submit("Add rule"),
  );
}
