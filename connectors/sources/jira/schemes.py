"""Who may read an issue: those who may use Jira, and browse its project, and are in its security level.

A restricted comment also needs its group or role. A grant may name the issue's reporter or assignee, or a custom field.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from connectors.sources.atlassian import People
from connectors.sources.client import Json, Refused, escape
from connectors.sources.errors import Missing
from connectors.sources.jira.client import API, JiraClient
from connectors.sources.permissions import EVERYONE, Readers
from connectors.sources.service import GONE, contain_failure, remember

_PEOPLE_FIELDS = ("reporter", "assignee", "creator")
_CUSTOM_FIELDS = ("userCustomField", "groupCustomField")
_NOT_FOR_JIRA = "sd.customer.portal.only"


class Site:
    """One look at the users, groups and licences, which all projects share."""

    def __init__(self, client: JiraClient) -> None:
        self.client, self.people = client, People()
        self.lists_users = False
        self._applications: dict[str, list[str]] = {}
        with contain_failure(self.people.problems.append, "the list of users"):
            for user in client.list_users():
                self.people.add_user(user)
            self.lists_users = True
        for application in client.list_applications():
            self._applications[application["key"]] = list(map(self.add_group, application["groupDetails"]))

    def list_licensed(self, application: str | None = None) -> list[str]:
        """The groups that may use this application of Jira's, or any."""
        return [group for key, groups in self._applications.items() if application in (key, None) for group in groups]

    def add_group(self, group: Json) -> str:
        query = {"groupId": group["groupId"]} if group.get("groupId") else {"groupname": group["name"]}
        [key] = query.values()
        return self.people.add_group(key, lambda: self.client.list_values("group/member", "values", **query))


class ProjectSchemes:
    """One look at the permissions of one project."""

    def __init__(self, site: Site, project: Json) -> None:
        self._site, self._client, self._project = site, site.client, project
        self._path = f"{API}/project/{escape(project['key'])}"
        self._read = remember(lambda path: self._client.get(f"{self._path}/{path}"))
        self._find_role = remember(self._add_role)
        self._find_members = remember(self._list_level_members)
        self._browsers = self._list_browsers()
        self._issues = self._list_issues()

    def read_readers(self, issue_id: str, comment_id: str | None) -> Readers:
        if issue_id not in self._issues:
            return GONE
        fields = self._issues[issue_id]
        readers = self._unite(self._browsers, fields)
        if licensed := self._site.list_licensed():
            readers &= Readers.any_of(licensed)
        if level := fields.get("security"):
            readers &= self._unite(self._list_level(level["id"]), fields)
        if comment_id:
            comment = self._client.get(f"{API}/issue/{escape(issue_id)}/comment/{escape(comment_id)}")
            readers &= self._unite(self._list_audience(comment), fields)
        return readers

    def _list_browsers(self) -> list[Json]:
        try:
            scheme = self._client.get(f"{self._path}/permissionscheme", {"expand": "permissions"})
        except Missing:
            # A team-managed project has roles of its own, and each of those may browse it.
            scopes = {role: self._read(f"role/{escape(role)}").get("scope", {}) for role in self._list_roles().values()}
            own = [role for role, scope in scopes.items() if scope.get("type") == "PROJECT"]
            if not own:
                raise
            return [{"type": "projectRole", "parameter": role} for role in own]
        return [grant["holder"] for grant in scheme["permissions"] if grant["permission"] == "BROWSE_PROJECTS"]

    def _list_issues(self) -> dict[str, Json]:
        """The fields of each issue that bear on its readers. For most, none does, and their ids come far faster."""
        fields = _name_fields(self._browsers) | (set() if self._site.lists_users else set(_PEOPLE_FIELDS))
        if not fields:
            with suppress(Refused):  # a site that has never had a security level does not know the field
                return self._search([]) | self._search(["security", *_PEOPLE_FIELDS], "level is not EMPTY")
        return self._search(sorted({"security", *_PEOPLE_FIELDS, *fields}))

    def _search(self, names: Sequence[str], condition: str | None = None) -> dict[str, Json]:
        issues = {}
        for issue in self._client.search(self._project, names, condition):
            issues[issue["id"]] = fields = issue["fields"] if names else {}
            for user in filter(None, map(fields.get, _PEOPLE_FIELDS)):
                self._site.people.add_user(user)
        return issues

    def _list_level(self, level: str) -> list[Json]:
        members = self._find_members(str(self._read("issuesecuritylevelscheme")["id"]))
        return [member["holder"] for member in members if str(member["issueSecurityLevelId"]) == level]

    def _list_level_members(self, scheme: str) -> list[Json]:
        return list(self._client.list_values(f"issuesecurityschemes/{escape(scheme)}/members"))

    def _list_audience(self, comment: Json) -> list[Json]:
        match comment.get("visibility"):
            case {"type": "group", "value": name} as visibility:
                return [{"type": "group", "parameter": name, "value": visibility.get("identifier")}]
            case {"type": "role", "value": name}:
                return [{"type": "projectRole", "parameter": self._list_roles()[name]}]
        return []

    def _unite(self, holders: Iterable[Json], fields: Json) -> Readers:
        principals, problem = [], None
        for holder in holders:
            if (named := self._name_principals(holder, fields)) is None:
                problem = f"the project {self._project['key']} has an unknown kind of grant, which grants nothing"
            else:
                principals += named
        return Readers.any_of(principals, problem)

    def _name_principals(self, holder: Json, fields: Json) -> list[str] | None:
        add_user, add_group = self._site.people.add_user, self._site.add_group
        parameter = holder.get("parameter") or None
        match holder["type"]:
            case "anyone":
                return [EVERYONE]
            case "applicationRole":
                return self._site.list_licensed(parameter)
            case "user":
                return [add_user({"accountId": holder.get("value") or parameter})]
            case "group" if parameter or holder.get("value"):
                return [add_group({"groupId": holder.get("value"), "name": parameter})]
            case "projectRole":
                return [self._find_role(str(parameter))]
            case "projectLead":
                return [add_user(self._project["lead"])]
            case "reporter" | "assignee" as name:
                return [add_user(user) for user in _as_list(fields.get(name))]
            case "userCustomField":
                return [add_user(user) for user in _as_list(fields.get(parameter))]
            case "groupCustomField":
                return [add_group(group) for group in _as_list(fields.get(parameter))]
        return [] if holder["type"] == _NOT_FOR_JIRA else None

    def _add_role(self, role: str) -> str:
        people, actors = self._site.people, []
        for actor in self._read(f"role/{escape(role)}")["actors"]:
            if "actorUser" in actor:
                actors.append(people.add_user({"displayName": actor.get("displayName"), **actor["actorUser"]}))
            elif "actorGroup" in actor:
                actors.append(self._site.add_group(actor["actorGroup"]))
        return people.add_union(f"role {role} of project {self._project['id']}", actors)

    def _list_roles(self) -> dict[str, str]:
        """The id of each, by its name."""
        return {name: link.rpartition("/")[2] for name, link in self._read("role").items()}


def _name_fields(holders: Sequence[Json]) -> set[str]:
    """The fields of an issue that these grants name."""
    custom = {holder["parameter"] for holder in holders if holder["type"] in _CUSTOM_FIELDS}
    return custom | {holder["type"] for holder in holders if holder["type"] in _PEOPLE_FIELDS}


def _as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value] * bool(value)
