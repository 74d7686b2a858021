"""The provider's records, as the SCIM library reads and writes them, within one command."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID, uuid4

import scim2_models as scim
from scim2_models.path import CompareOperator, Comparison, FilterNode, LogicalExpr, LogicalOperator
from scim2_server.storage import ScimStorage, SearchPage
from sqlalchemy import ColumnElement, Select, func, select, update

from brain.access.transactions import Command
from brain.errors import Conflict, Invalid, NotFound
from brain.scim import groups, users
from brain.scim.resources import Group, Member, User
from brain.store import tables as t

LONGEST_KEY = 500

Resource = scim.Resource[Any]


class Storage(ScimStorage):
    def __init__(self, change: Command) -> None:
        self._change = change
        self._db = change.db

    def get(
        self,
        resource_type: scim.ResourceType,
        resource_id: str,
        *,
        response_parameters: scim.ResponseParameters[Any] | None = None,
    ) -> Resource:
        record = self._find_record(resource_type, resource_id)
        return self._load(record, with_members=not _excludes_members(response_parameters))

    def search(
        self, resource_types: list[scim.ResourceType], search_request: scim.SearchRequest[Any], *, position: Any = None
    ) -> SearchPage:
        records = _select_records(*resource_types).order_by(t.Provisioned.created_at, t.Provisioned.id)
        start, count, wanted = search_request.start_index_0 or 0, search_request.count or 0, search_request.filter
        with_members = not _excludes_members(search_request) or "members" in str(wanted).lower()
        if wanted is None:
            total = self._db.scalar(select(func.count()).select_from(records.subquery())) or 0
            page = self._db.scalars(records.offset(min(start, total)).limit(count))
            return SearchPage(total, [self._load(record, with_members=with_members) for record in page])
        shortlist = self._db.scalars(records.where(*_narrow_search(wanted.ast, resource_types)))
        found = list(filter(wanted.match, (self._load(record, with_members=with_members) for record in shortlist)))
        return SearchPage(len(found), found[start : start + count])

    def create(self, resource_type: scim.ResourceType, resource: Resource) -> Resource:
        record = t.Provisioned(id=uuid4(), kind=resource_type.name, created_at=datetime.now(UTC), has_disabled=False)
        return self._save(record, resource)

    def update(
        self, resource_type: scim.ResourceType, resource: Resource, *, expected_version: str | None = None
    ) -> Resource:
        return self._save(self._find_record(resource_type, str(resource.id)), resource)

    def delete(
        self, resource_type: scim.ResourceType, resource_id: str, *, expected_version: str | None = None
    ) -> None:
        record = self._find_record(resource_type, resource_id)
        (users.delete_user if record.user else groups.delete_group)(self._change, record)
        self._db.delete(record)

    def _find_record(self, resource_type: scim.ResourceType, id: str) -> t.Provisioned:
        with suppress(ValueError):
            if record := self._db.scalar(_select_records(resource_type).filter_by(id=UUID(id))):
                return record
        raise NotFound(f"there is no such {resource_type.name}")

    def _load(self, record: t.Provisioned, *, with_members: bool = True) -> Resource:
        meta = scim.Meta(resource_type=record.kind, created=record.created_at, last_modified=record.modified_at)
        fields = record.attributes | {"id": str(record.id), "meta": meta}
        if record.user:
            # If an admin has enabled a leaver, the provider must see that there is something to undo.
            is_revived = fields.get("active") is False and self._change.rights.policy.is_active(record.user)
            return User.model_validate(fields | {"active": True} if is_revived else fields)
        members = groups.list_members(self._change, str(record.group)) if with_members else []
        fields["members"] = [Member(value=str(id), ref=scim.Reference(f"Users/{id}")) for id, _ in members] or None
        return Group.model_validate(fields)

    def _save(self, record: t.Provisioned, resource: Resource) -> Resource:
        assert isinstance(resource, User | Group)
        name = str(resource.user_name if isinstance(resource, User) else resource.display_name).lower()
        _check_texts(resource, name)
        namesake = select(t.Provisioned.id).filter_by(kind=record.kind, name=name)
        if self._db.scalar(namesake) not in (None, record.id):
            raise Conflict(f"there is already a {record.kind} named {name}")
        addresses = record.name, record.email
        record.name = name
        if isinstance(resource, User):
            users.save_user(self._change, record, resource)
        else:
            groups.save_group(self._change, record, resource)
        record.external_id, record.modified_at = resource.external_id, datetime.now(UTC)
        record.attributes = _dump_attributes(resource)
        self._db.add(record)
        is_named_by_login = addresses[0] is None and str(record.user).lower() == name
        if record.user and addresses != (record.name, record.email) and not is_named_by_login:
            # Mirrored permissions go by a person's address, so every process must load its rights again.
            self._db.execute(update(t.PolicyVersion).values(stamp=func.gen_random_uuid()))
        self._change.record("scim", record=record.id, holder=record.user, group=record.group)
        return self._load(record)


def _select_records(*types: scim.ResourceType) -> Select[t.Provisioned]:
    kinds = [resource_type.name for resource_type in types]
    return select(t.Provisioned).where(t.Provisioned.kind.in_(kinds), t.Provisioned.name.is_not(None))


def _narrow_search(node: FilterNode, types: list[scim.ResourceType]) -> Iterator[ColumnElement[bool]]:
    """What an index can tell of a filter. A provider looks each person up by a name or an id before it writes."""
    match node:
        case LogicalExpr(op=LogicalOperator.and_, terms=terms):
            for term in terms:
                yield from _narrow_search(term, types)
        case Comparison(attr_path=path, op=CompareOperator.eq, value=str(value)) if value.isprintable():
            match path.attr.lower(), [resource_type.name for resource_type in types]:
                case ("username", _) | ("displayname", ["Group"]):
                    yield t.Provisioned.name == value.lower()
                case "externalid", _:
                    yield t.Provisioned.external_id == value
                case "id", _:
                    with suppress(ValueError):
                        yield t.Provisioned.id == UUID(value)


def _excludes_members(parameters: scim.ResponseParameters[Any] | None) -> bool:
    return "members" in map(str, (parameters and parameters.excluded_attributes) or [])


def _dump_attributes(resource: Resource) -> dict[str, Any]:
    return resource.model_dump(exclude={"id", "meta", "members"})


def _check_texts(resource: Resource, name: str) -> None:
    """PostgreSQL can neither store a NUL nor index a long text."""
    email = resource.work_email if isinstance(resource, User) else None
    keys = [name, resource.external_id or "", email or ""]
    has_nul = "\\u0000" in json.dumps(_dump_attributes(resource))
    if has_nul or any(len(key) > LONGEST_KEY or not key.isprintable() for key in keys):
        raise Invalid(f"a name, an address or an id may have at most {LONGEST_KEY} characters, all of them printable")
