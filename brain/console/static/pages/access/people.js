import { h } from "../../dom.js";
import { badge, button, dialog, empty, field, form, input, select, submit, table } from "../../widgets.js";
import { CLASSIFICATIONS } from "../../words.js";
import { amend, subjectsOf } from "./amending.js";

export function people({ policy, me }) {
  const groupsOf = ({ name }) =>
    policy.memberships.filter(({ member }) => member === `user:${name}`).map(({ group }) => group);
  const toggle = ({ name, disabled }) =>
    amend(policy, { op: "set_user", name, disabled: !disabled }, `${disabled ? "Enable" : "Disable"} ${name}`);
  const action = (label, user, act) =>
    button(label, () => act(user), { class: "plain", "aria-label": `${label}: ${user.name}` });
  return [
    form(
      (user) => amend(policy, { op: "add_user", ...user }),
      field("Name", input("name", { required: true })),
      field("Clearance", select("clearance", CLASSIFICATIONS, "internal")),
      submit("Add person"),
    ),
    table("People", policy.users, {
      Name: ({ name, disabled }) => h("div.line", h("strong", name), disabled && badge("disabled")),
      Groups: (user) => ["everyone", ...groupsOf(user)].join(", "),
      Clearance: ({ clearance }) => clearance,
      Actions: (user) => [
        action("Set clearance", user, () => setClearance(policy, user)),
        user.name !== me.user && action(user.disabled ? "Enable" : "Disable", user, toggle),
      ],
    }),
  ];
}

function setClearance(policy, { name, clearance }) {
  dialog(`Clearance of ${name}`, (close) =>
    form(
      (fields) => amend(policy, { op: "set_user", name, ...fields }).then(close),
      field("May read up to", select("clearance", CLASSIFICATIONS, clearance, { autofocus: true })),
      submit("Continue"),
    ),
  );
}

export function groups({ policy }) {
  return [
    form(
      (group) => amend(policy, { op: "add_group", ...group }),
      field("Name", input("name", { required: true })),
      submit("Add group"),
    ),
    policy.groups.length
      ? h(
          "div.columns",
          policy.groups.map(({ name }) => groupCard(policy, name)),
        )
      : empty("No groups yet", "Everyone is in `group:everyone`. Add a group to give several people the same access."),
  ];
}

function groupCard(policy, group) {
  const members = policy.memberships.filter((each) => each.group === group);
  const outside = subjectsOf(policy).filter(
    (each) => each !== `group:${group}` && !members.some(({ member }) => member === each),
  );
  const leave = (member) =>
    button("Remove", () => amend(policy, { op: "remove_member", group, member }), {
      class: "plain",
      "aria-label": `Remove ${member} from ${group}`,
    });
  const row = ({ member, provided }) =>
    h("div.line", h("span.grow", member), provided ? h("span.quiet", "from the identity provider") : leave(member));
  return h(
    "article.card",
    h(
      "div.line",
      h("h2.grow", group),
      button("Delete group", () => amend(policy, { op: "remove_group", name: group }, `Delete ${group}`), {
        class: "plain",
      }),
    ),
    members.length ? members.map(row) : h("p.quiet", "No members yet."),
    form(
      ({ member }) => amend(policy, { op: "add_member", group, member }),
      field("New member", select("member", [["", "Choose…"], ...outside], "", { required: true })),
      h("button", "Add member"),
    ),
  );
}
