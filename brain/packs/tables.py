"""What a pack says of a table whose rows it quotes: that they are a sample, and what all the rows give.

A table's columns and cells are a source's words, so they stand inside a fence.
"""

from collections.abc import Iterator, Sequence

from brain.evidence.views import Citation
from brain.packs import markdown
from brain.tables.views import Computed, Insight, write_row, write_value
from connectors.locators import Span, describe

MOST_COLUMNS = 16


def has_figure(table: Insight) -> bool:
    return bool(table.computed and table.computed.is_figure)


def is_worth_telling(table: Insight, evidence: Sequence[Citation]) -> bool:
    """A figure always is. The rest is not if the pack quotes every row, or quotes only other things."""
    quoted = _count_quoted(table, evidence)
    return has_figure(table) or (quoted < table.rows and bool(quoted or table.computed or not evidence))


def list_versions(table: Insight) -> Iterator[Insight]:
    """The whole first, and then ever shorter ones. A list ends as its count alone."""
    yield table
    if computed := table.computed:
        size = len(computed.rows)
        while size > computed.is_figure:
            size //= 2
            yield table.model_copy(update={"computed": computed.model_copy(update={"rows": computed.rows[:size]})})


def write_table(table: Insight, name: str, evidence: Sequence[Citation]) -> str:
    quoted = _count_quoted(table, evidence)
    size = f"{quoted} of {table.rows} rows quoted" if quoted < table.rows else f"{table.rows} rows"
    facts = markdown.join_facts(name, describe(table.locator), size)
    names = [column.name for column in table.columns]
    more = [f"and {len(names) - MOST_COLUMNS} more"] if names[MOST_COLUMNS:] else []
    lines = [f"Columns: {' | '.join(names[:MOST_COLUMNS] + more)}"]
    if table.computed:
        lines += _write_result(table.computed)
    return markdown.fence(f"Table {table.id} for SQL, {facts}", "\n".join(lines))


def _write_result(computed: Computed) -> Iterator[str]:
    yield computed.sql
    if computed.is_figure:
        yield from (write_row(computed.columns, row) for row in computed.rows)
    else:
        yield f"Matching rows: {computed.count}"
        yield from (" | ".join(map(write_value, row)) for row in computed.rows)
    if computed.rows and computed.count > len(computed.rows):
        yield f"and {computed.count - len(computed.rows)} more"
    if computed.is_figure:
        yield from (f"Note: {warning.removeprefix('t: ')}" for warning in computed.warnings)


def _count_quoted(table: Insight, evidence: Sequence[Citation]) -> int:
    span = Span.parse(table.locator)
    own = [cited for cited in evidence if cited.artifact_id == table.artifact_id]
    return sum(len({cell.row for cell in cited.cells}) for cited in own if span.overlaps(Span.parse(cited.locator)))
