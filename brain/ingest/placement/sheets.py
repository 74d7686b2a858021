"""The scope of each sheet after a workbook with differently permitted sheets has been edited.

No edit at the source may widen who can read something, and sheets can be renamed, swapped, and pasted into each other.

1. A sheet that keeps its name and some of its rows keeps its scope, joined with that of any sheet it took rows from.
2. A sheet with a new name, all of whose rows are known, joins the scopes of the sheets that they came from.
3. Anything else cannot be matched, and joins every scope of the file.

To join scopes is to take the strictest. If none is stricter than all the others, the sheet goes to a sealed space
that no one reads, for an admin to move.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from brain.access.rights import Rights, Scope
from policies import names
from policies.facts import Classification

UNSORTED = Scope("/unsorted", Classification.RESTRICTED)


@dataclass(frozen=True, slots=True)
class Sheet:
    scope: Scope
    rows: frozenset[int]


def scopes_after_edit(
    before: Mapping[str, Sheet], after: Mapping[str, frozenset[int]], rights: Rights
) -> dict[str, Scope]:
    default = before[""].scope
    if not any(sheet.rows for sheet in before.values()) and set(before) <= {"", *after}:
        return {name: before[name].scope if name in before else default for name in after}
    return {name: join_scopes(_trace_scopes(name, before, after), default, rights) for name in after}


def _trace_scopes(name: str, before: Mapping[str, Sheet], after: Mapping[str, frozenset[int]]) -> set[Scope]:
    rows, old = after[name], before.get(name)
    gained = rows - old.rows if old else rows
    donors = [sheet for sheet in before.values() if sheet.rows & gained]
    # With no other sheet gone or emptied, a sheet whose every row was rewritten can only be itself.
    others_remain = all(
        sheet.rows & after.get(other, frozenset()) for other, sheet in before.items() if other != name and sheet.rows
    )
    if old and (rows & old.rows or (others_remain and old.rows)):
        return {old.scope, *(sheet.scope for sheet in donors)}
    if not old and donors and rows <= frozenset().union(*(sheet.rows for sheet in donors)):
        return {sheet.scope for sheet in donors}
    return {sheet.scope for sheet in before.values()}


def join_scopes(scopes: Collection[Scope], default: Scope, rights: Rights) -> Scope:
    level = max(scopes, key=lambda scope: scope.classification.level).classification
    options = [replace(scope, classification=level) for scope in scopes]
    narrow = [option for option in options if not any(rights.widens(scope, option) for scope in scopes)]

    def rank(scope: Scope) -> tuple[int, bool, str]:
        """Of scopes with the same readers today, the one least likely to gain more ranks highest."""
        seals = sum(rights.policy.spaces[path].sealed for path in names.lineage(scope.space))
        return seals, scope.space != default.space, scope.space

    return max(narrow, key=rank, default=replace(UNSORTED, audience_id=default.audience_id))
