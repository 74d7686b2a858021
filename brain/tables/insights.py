"""What the whole of a table says about a question, when a search has found some of its rows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from brain.access.transactions import View
from brain.errors import Conflict, Invalid, NotFound, Unavailable
from brain.evidence.quotes import Quote
from brain.tables.catalogue import SourceTable, find_table, tables_in
from brain.tables.engine import AS_WRITTEN, quote_name, quote_text
from brain.tables.query import run_query
from brain.tables.questions import LIST_SEPARATOR, Match, Plan, list_phrases, plan_query
from brain.tables.views import Computed, Insight
from connectors.locators import Span
from connectors.text.values import ValueType

MOST_TABLES = 2
MOST_ROWS = 100
MOST_COLUMNS = 100
PATIENCE_SECONDS = 10


def find_tables(view: View, quotes: Sequence[Quote]) -> list[SourceTable]:
    """The first few that the quotes are from. One that has changed, or is slow to read, is passed over."""
    tables: dict[str, SourceTable] = {}
    passed_over = set()
    for quote in quotes:
        if len(tables) < MOST_TABLES and quote.artifact not in passed_over:
            try:
                tables |= {table.id: table for table in _find_quoted(view, quote)}
            except (Conflict, Unavailable):
                passed_over.add(quote.artifact)
    return list(tables.values())[:MOST_TABLES]


def find_again(view: View, ids: Sequence[str]) -> list[SourceTable]:
    """Those that can still be read."""
    tables = []
    for id in ids:
        with suppress(NotFound, Conflict):
            tables.append(find_table(view, id))
    return tables


def look_into(table: SourceTable, question: str) -> Insight:
    return Insight(**dict(table.describe()), citation=table.cite(), computed=compute_answer(table, question))


def compute_answer(table: SourceTable, question: str) -> Computed | None:
    if not (phrases := list_phrases(question)) or len(table.extract.columns) > MOST_COLUMNS:
        return None
    titles = [table.part.artifact.title, *table.name.split(" > ")]
    with suppress(Invalid):  # it took too long, or a value did not suit its column
        plan = plan_query(question, titles, table.extract.columns, _find_matches(table, phrases))
        if plan and not (plan.is_figure and _is_doubtful(table, plan)):
            return _run_plan(table, plan)
    return None


def _find_quoted(view: View, quote: Quote) -> Iterator[SourceTable]:
    rows = [Span.parse(block.locator) for block in quote.passage.blocks if block.table]
    for table in tables_in(view, quote.artifact, PATIENCE_SECONDS) if rows else []:
        if table.part.id == quote.row.part_id and any(map(Span.parse(table.extract.locator).overlaps, rows)):
            yield table


def _find_matches(table: SourceTable, phrases: set[str]) -> list[Match]:
    """The values, and the items of lists, that are among the phrases."""
    selections = []
    for column, kind in table.extract.columns.items():
        if kind in (ValueType.TEXT, ValueType.NUMBER):
            selections.append(f"SELECT DISTINCT {quote_text(column)}, {quote_name(column)} FROM t{AS_WRITTEN}")
    if not selections:
        return []
    sql = f"""
        WITH cells(name, cell) AS ({" UNION ALL ".join(selections)}), items AS (
            SELECT name, cell AS item, false FROM cells
            UNION ALL
            SELECT name, unnest(string_split_regex(cell, '{LIST_SEPARATOR}')), true
            FROM cells WHERE regexp_matches(cell, '{LIST_SEPARATOR}') AND length(cell) < 200
        )
        SELECT DISTINCT * FROM items WHERE lower(item) IN ({", ".join(map(quote_text, sorted(phrases)))}) ORDER BY ALL
    """
    rows = run_query({"t": table}, sql, 1000).rows
    return [Match(str(column), str(value), bool(is_in_list)) for column, value, is_in_list in rows]


def _is_doubtful(table: SourceTable, plan: Plan) -> bool:
    """A figure that may count a total twice, or add euros to dollars, is worse than none."""
    return table.extract.may_hold_totals or not set(plan.columns).isdisjoint(table.extract.unsound)


def _run_plan(table: SourceTable, plan: Plan) -> Computed | None:
    result = run_query({"t": table}, plan.sql, MOST_ROWS)
    if all(value is None for row in result.rows for value in row):
        return None  # the values that were named are in no row together, or only in a total
    if plan.is_count and any(isinstance(row[-1], float) for row in result.rows):
        return None  # "how many tips" did not mean their sum
    count = len(result.rows)
    if result.truncated:
        count = int(str(run_query({"t": table}, f"SELECT count(*) FROM ({plan.sql})", 1).rows[0][0]))
    warnings = result.warnings[result.truncated :]
    return Computed(
        sql=plan.sql, is_figure=plan.is_figure, columns=result.columns, rows=result.rows, count=count, warnings=warnings
    )
