"""Turn a plain English question about one table into SQL, when there is no doubt what it asks.

A question is taken apart into the cell values that it names, the columns that it names, and one operation. A figure is
computed only if that accounts for every word but the fillers. So "except", "before" or "over 500" means no figure,
rather than a wrong one. A question that only names values gets the rows that have them.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from brain.tables.engine import quote_name, quote_text
from brain.text.words import INDEX_STOP_WORDS, stem_words
from connectors.text.dates import CAPITALIZED_MONTH
from connectors.text.values import FIGURES, ValueType

LIST_SEPARATOR = "[,;] +"
MOST_WORDS = 40
SHORTEST_PLURAL = 4


class Operation(Enum):
    SUM = auto()
    AVERAGE = auto()
    COUNT = auto()
    MOST = auto()
    LEAST = auto()
    HIGHEST = auto()
    LOWEST = auto()


_OPERATIONS = {
    Operation.COUNT: r"how many|(?:total )?(?:number|count) of",
    Operation.MOST: r"most",
    Operation.LEAST: r"least|fewest",
    Operation.HIGHEST: r"highest|largest|biggest|greatest|maximum|max",
    Operation.LOWEST: r"lowest|smallest|minimum|min",
    Operation.AVERAGE: r"average|mean",
    Operation.SUM: r"totals?|sum|how much|altogether|combined|overall",
}
_AGGREGATES = (Operation.SUM, Operation.AVERAGE, Operation.COUNT)
_COUNTED = re.compile(rf"\b(?:{_OPERATIONS[Operation.COUNT]}|most|fewest) ([a-z]+)")
_ROW_WORDS = frozenset(stem_words(["rows", "records", "entries", "lines", "items"]))
_DISTINCT = frozenset(["different", "distinct", "unique"])
_FILLER_WORDS = """
    a all an and are at by did different distinct do does each for from had has have in is it list listed made make me
    of on our per recorded s sheet show table tell that the there to unique us was we were what which who with
"""
_FILLERS = frozenset(stem_words(_FILLER_WORDS.split()))
_RATE = (
    "unit per average avg mean median min max daily hourly weekly monthly before after excl excluding cumulative ytd"
)
_RATE_WORDS = frozenset(stem_words(_RATE.split()))
_ADDITIVE = "total amount count quantity qty hours sales revenue income profit loss cost expense spend payment"
_ADDITIVE_WORDS = frozenset(stem_words(_ADDITIVE.split()))
_WORD = re.compile(r"[^\W_]+|[<>=≤≥]")
_TOKEN = re.compile(r"[^\s\"“”?!]+")
_ENDING = re.compile(r"(?:['\u2019]s?)?[.,:;]*$")
_UNIT = re.compile(r"\s*[(\[].*[)\]]$")
_YEAR_COLUMN = re.compile(r"(?<![a-z])(?:year|yr|fy)(?![a-z])", re.IGNORECASE)
_NEGATION = r"(?:\b(?:not|no|never|except|excluding|outside|without|besides|other than|apart from)|n['\u2019]t)"
_SAYS_TOTAL = re.compile(r"\b(?:totals?|sum|altogether|combined|overall)\b")
_ONE_VALUE = re.compile(r"\bhow much (?:is|are|was|were)\b")
_PRESENT = re.compile(r"\b(?:is|are|do|does|has)\b")
_SEVERAL_TOPICS = re.compile(
    rf"[&,+]|\b(?:and|or|to|vs)\b|\d[-/ _]+\d|\b{CAPITALIZED_MONTH}.+\b{CAPITALIZED_MONTH}", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Match:
    """A value in a column, as it is written there. It may be one item of a cell's list."""

    column: str
    value: str
    is_in_list: bool = False


@dataclass(frozen=True, slots=True)
class Plan:
    """A plan `is_figure` if it answers the question. If not, it lists the rows that have the values named.

    `columns` are those that it adds up or groups by.
    """

    sql: str
    is_figure: bool
    columns: Sequence[str] = ()
    is_count: bool = False


@dataclass(frozen=True, slots=True)
class _Request:
    """`group` and `measure` are columns, quoted for SQL."""

    operation: Operation
    group: str | None
    measure: str | None
    is_share: bool
    is_additive: bool
    is_summed: bool
    counts_rows: bool


def list_phrases(question: str) -> set[str]:
    """Every run of its words that could be the value of a cell, in lower case."""
    spans = [token.span() for token in _TOKEN.finditer(question)]
    if len(spans) > MOST_WORDS:
        return set()
    runs = {question[start:end] for index, (start, _) in enumerate(spans) for _, end in spans[index : index + 12]}
    bare = {_ENDING.sub("", run).lstrip("'\u2018") for run in runs}
    singular = {run.removesuffix("s") for run in bare if len(run) > SHORTEST_PLURAL}
    return {form.lower() for form in runs | bare | singular if form}


def plan_query(
    question: str, titles: Sequence[str], columns: Mapping[str, ValueType], matches: Sequence[Match]
) -> Plan | None:
    """The table goes by `titles`. `matches` are the values of its cells that are among the question's phrases."""
    mentioned = _take_columns(_split(question), columns)
    rest, chosen = _take_values(
        question, columns, [match for match in matches if _may_filter(match, columns, mentioned)]
    )
    if any(_is_negated(same[0].value, question) for same in chosen):
        return None
    words = _split(rest)
    named = _take_columns(words, columns)
    filters = [_prefer_named(same, named) for same in chosen]
    is_clear = all(len({match.column for match in same}) == 1 for same in filters)
    by_column: dict[frozenset[str], list[Match]] = {}
    for same in filters:
        by_column.setdefault(frozenset(match.column for match in same), []).extend(same)
    condition = " AND ".join(_write_condition(either, columns) for either in by_column.values())
    values = {
        column: len({match.value.lower() for match in either}) for key, either in by_column.items() for column in key
    }
    free = [column for column in named if column not in values]
    compared = [column for column, count in values.items() if count > 1]
    is_range = bool(compared) and "to" in words
    request = _read_request(words, _list_title_words(titles, question), columns, free + compared)
    if request and is_clear and not is_range and not _may_ask_for_one_row(request, words, columns, {*values, *named}):
        write = _write_aggregate if request.operation in _AGGREGATES else _write_ranking
        if sql := write(request, f"FROM t WHERE {condition}" if condition else "FROM t"):
            return Plan(sql, is_figure=True, columns=free, is_count=request.operation is Operation.COUNT)
    if not any(columns[column] is ValueType.TEXT for column in values):
        return None
    asked = set(stem_words(_split(rest))) - _FILLERS
    wanted = [column for column in columns if column not in values and asked.intersection(stem_words(_split(column)))]
    shown = ", ".join(map(quote_name, wanted)) if any(columns[column] is ValueType.TEXT for column in wanted) else "*"
    return Plan(f"SELECT {shown} FROM t WHERE {condition}", is_figure=False)


def _split(text: str) -> list[str]:
    return _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def _may_filter(match: Match, columns: Mapping[str, ValueType], mentioned: Sequence[str]) -> bool:
    """The 2024 of "in 2024" may well be an amount, or the number of an order, somewhere in a long table."""
    is_text = columns[match.column] is ValueType.TEXT
    return is_text or match.column in mentioned or bool(_YEAR_COLUMN.search(match.column))


def _is_negated(value: str, question: str) -> bool:
    return bool(re.search(rf"{_NEGATION}(?: \S+){{0,2}} {re.escape(value)}", question, re.IGNORECASE))


def _list_title_words(titles: Sequence[str], question: str) -> set[str]:
    """The words that mean the whole table. A part of `Travel and meals` or `Jan-Mar 2018` means only some rows."""
    asked, words = set(stem_words(_split(question))), set()
    for title in titles:
        stems = set(stem_words(_split(title)))
        if stems - _FILLERS <= asked or not _SEVERAL_TOPICS.search(title.replace("_", " ").title()):
            words |= stems
    return words


def _may_ask_for_one_row(
    request: _Request, words: Sequence[str], columns: Mapping[str, ValueType], used: set[str]
) -> bool:
    """ "How much is the fee?" asks for no sum. Nor does "how many staff has Oslo?", if there is a row for each year."""
    text = " ".join(words)
    if request.operation not in (Operation.SUM, Operation.COUNT) or not request.measure or _SAYS_TOTAL.search(text):
        return False
    times = {column for column, kind in columns.items() if kind is ValueType.DATE or _YEAR_COLUMN.search(column)}
    return bool(_ONE_VALUE.search(text) or (_PRESENT.search(text) and times - used))


def _take_values(
    question: str, columns: Mapping[str, ValueType], matches: Sequence[Match]
) -> tuple[str, list[list[Match]]]:
    """The question without the values that it names, and the matches of each. A longer value comes first."""
    headers = {tuple(stem_words(_split(column))) for column in columns}
    chosen = []
    for value in sorted({match.value.lower() for match in matches}, key=lambda value: (-len(value), value)):
        words = _split(value)
        same = [match for match in matches if match.value.lower() == value]
        found = re.search(rf"(?<!\w){re.escape(value)}s?(?!\w)", question, re.IGNORECASE)
        if not found or not words or tuple(stem_words(words)) in headers:
            continue
        is_common = len(value) < 3 or set(words) <= INDEX_STOP_WORDS or _find_operations(value)[1] == []
        if is_common and (found.start() == 0 or found[0].islower() or found[0] not in (match.value for match in same)):
            continue  # `IT` is a department, and `it` is not
        question = f"{question[: found.start()]} {question[found.end() :]}"
        chosen.append(same)
    return question, chosen


def _take_columns(words: list[str], columns: Mapping[str, ValueType]) -> list[str]:
    """The columns that the words name, in full or by a last word that no other column has. Blanks take their place.

    A last word does not name a rate, since the "total cost" is not that of a `Unit cost`.
    """
    stems, named = stem_words(words), []
    labels = {column: stem_words(_split(_UNIT.sub("", column))) for column in columns}
    uses = Counter(stem for label in labels.values() for stem in label)
    names = [(column, label) for column, label in labels.items() if label and list(labels.values()).count(label) == 1]
    names.sort(key=lambda pair: -len(pair[1]))
    plain = [(column, label) for column, label in names if _RATE_WORDS.isdisjoint(label[:-1])]
    names += [(column, label[-1:]) for column, label in plain if uses[label[-1]] == 1 and label[-1] not in _FILLERS]
    for column, label in names:
        starts = [at for at in range(len(stems)) if stems[at : at + len(label)] == label]
        is_operation = len(label) < len(labels[column]) and starts and _find_operations(f"{words[starts[0]]} of")[0]
        if starts and column not in named and not is_operation:
            named.append(column)
            stems[starts[0] : starts[0] + len(label)] = words[starts[0] : starts[0] + len(label)] = ["_"] * len(label)
    return named


def _prefer_named(same: list[Match], named: Sequence[str]) -> list[Match]:
    return [match for match in same if match.column in named] or same


def _find_operations(text: str) -> tuple[set[Operation], list[str]]:
    """The operations that the text asks for, and its other words."""
    operations = set()
    for operation, pattern in _OPERATIONS.items():
        text, count = re.subn(rf"\b(?:{pattern})\b", " ", text)
        if count:
            operations.add(operation)
    return operations, text.split()


def _write_condition(either: Sequence[Match], columns: Mapping[str, ValueType]) -> str:
    tests = []
    for match in either:
        column, value = quote_name(match.column), quote_text(match.value)
        if columns[match.column] is ValueType.TEXT and match.is_in_list:
            tests.append(f"{value} IN string_split_regex({column}, '{LIST_SEPARATOR}')")
        elif Match(match.column, match.value, is_in_list=True) not in either:
            tests.append(f"{column} = {value}")
    return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"


def _read_request(
    words: list[str], title: set[str], columns: Mapping[str, ValueType], named: Sequence[str]
) -> _Request | None:
    """What is asked for, if that accounts for all the words."""
    text = " ".join(words)
    operations, others = _find_operations(text)
    measures = [column for column in named if columns[column] in FIGURES and not _YEAR_COLUMN.search(column)]
    groups = [column for column in named if column not in measures]
    known = {"_", *_FILLERS, *_ROW_WORDS, *title}
    counted = stem_words(_COUNTED.findall(text))  # in a table of orders, "how many orders" counts its rows
    if not operations and any(_split(column)[:1] == ["total"] for column in measures):
        operations.add(Operation.SUM)
    is_additive = any(_is_additive(column) for column in measures)
    is_amount = bool(operations & {Operation.MOST, Operation.LEAST}) and (is_additive or not _PRESENT.search(text))
    is_summed = is_amount or Operation.SUM in operations
    if len(operations) > 1:
        operations.discard(Operation.SUM)
    if not known.issuperset(stem_words(others)) or len(operations) != 1 or len(measures) > 1 or len(groups) > 1:
        return None
    return _Request(
        operations.pop(),
        group=quote_name(groups[0]) if groups else None,
        measure=quote_name(measures[0]) if measures else None,
        is_share=any(columns[column] is ValueType.PERCENT for column in measures),
        is_additive=is_additive,
        is_summed=is_summed,
        counts_rows=not measures and _DISTINCT.isdisjoint(words) and not (_ROW_WORDS | title).isdisjoint(counted),
    )


def _is_additive(column: str) -> bool:
    stems = set(stem_words(_split(column)))
    return not stems.isdisjoint(_ADDITIVE_WORDS) and stems.isdisjoint(_RATE_WORDS)


def _write_aggregate(request: _Request, source: str) -> str | None:
    if request.measure and request.operation is Operation.AVERAGE:
        figure = f"avg({request.measure})"
    elif request.measure and not request.is_share:
        figure = f"sum({request.measure})"
    elif request.operation is Operation.COUNT and request.counts_rows:
        figure = "count(*) AS rows"
    elif request.operation is Operation.COUNT and request.group and not request.measure:
        return f"SELECT count(DISTINCT {request.group}), count(*) AS rows {source}"
    else:
        return None
    if request.group:
        return f"SELECT {request.group}, {figure} {source} GROUP BY 1 ORDER BY 2 DESC, 1"
    return f"SELECT {figure} {source}"


def _write_ranking(request: _Request, source: str) -> str | None:
    """All that share the lead are given.

    The "highest profit" may be a sum or one row, so the leader by each is given. The sum of an age or a price means
    nothing, so for a column that may be such a thing, the two have to agree.
    """
    group, measure = request.group, request.measure
    extreme = "max" if request.operation in (Operation.MOST, Operation.HIGHEST) else "min"
    if measure and (not group or request.is_share):
        return f"SELECT * {source} QUALIFY {measure} = {extreme}({measure}) OVER ()"
    if not group or not (measure or request.counts_rows):
        return None
    figures = [f"sum({measure})" if measure else "count(*)"]
    if measure and not request.is_summed:
        figures.append(f"{extreme}({measure})")
    leads = [f"{figure} = {extreme}({figure}) OVER ()" for figure in figures]
    test = " OR ".join(leads) if request.is_additive else " AND ".join(leads)
    order = "2 DESC, 1" if extreme == "max" else "2, 1"
    return f"SELECT {group}, {', '.join(figures)} {source} GROUP BY 1 QUALIFY {test} ORDER BY {order}"
