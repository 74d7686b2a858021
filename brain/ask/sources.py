"""What an answer may rest on, and whether it bears a sentence out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from brain.claims.stances import is_supported
from brain.evidence.views import Citation
from brain.packs.views import Pack
from brain.text.terms import terms_of
from connectors.locators import Span
from connectors.text.figures import find_figures
from connectors.text.numbers import NUMBER
from connectors.text.prose import find_sentence_spans

WINDOW = 4  # sentences or rows that the judge reads at once

# A sentence about a result may use these besides the words of the question, the SQL and its rows.
_CONNECTING_WORDS = "total overall altogether all came comes amount amounts made make rows table followed"
_CLAUSE_BREAK = re.compile(r",? (?:and|followed by|while) |[,;] ")


@dataclass(frozen=True, slots=True)
class Quoted:
    citation: Citation

    @property
    def citations(self) -> list[Citation]:
        return [self.citation]

    def describe(self) -> dict[str, object]:
        cited = self.citation
        about = {"title": cited.title, "heading": cited.heading, "speaker": cited.speaker}
        about["caution"] = cited.caution or cited.status_note
        return {name: value for name, value in about.items() if value} | {"text": cited.quote}

    def find_premise(self, sentence: str) -> str:
        """The stretch of the quote that has most of the sentence's words, under its title and heading."""
        cited, wanted = self.citation, terms_of(sentence).keys()
        paragraphs = cited.quote.splitlines() if cited.cells else [" ".join(cited.quote.split())]
        pieces = [text[start:end].strip() for text in paragraphs for start, end in find_sentence_spans(text)]
        windows = [" ".join(pieces[start : start + WINDOW]) for start in range(max(len(pieces) - WINDOW, 0) + 1)]
        best = max(windows, key=lambda window: len(wanted & terms_of(window).keys()))
        return ": ".join(dict.fromkeys(filter(None, [cited.title, cited.speaker or cited.heading, best])))


@dataclass(frozen=True, slots=True)
class Calculated:
    """The result of a query. `rows` may be only the first of `count`."""

    citations: list[Citation]
    sql: str
    columns: list[str]
    rows: list[list[JsonValue]]
    count: int
    warnings: list[str]

    def describe(self) -> dict[str, object]:
        return {"sql": self.sql, "columns": self.columns, "rows": self.rows, "row_count": self.count}

    def supports(self, sentence: str, question: str) -> bool:
        """A result is no prose for a judge to read. So the sentence may only put its rows into the question's words.

        It must name the first row first, since that leads a ranking, and give each figure beside the row that has it.
        """
        asked = f"{question} {self.sql} {' '.join(self.columns)}"
        given = [figure.amount for figure in find_figures(question)] + [self.count] * (self.count > 1)
        named: list[list[JsonValue]] = []
        current = self.rows[:1]
        for clause in _CLAUSE_BREAK.split(sentence):
            terms = terms_of(clause).keys()
            found = [row for row in self.rows if _labels_of(row) and _labels_of(row) <= terms]
            named, current = named + found, found or current
            amounts = [*given, *(amount for row in current for amount in _figures_of(row))]
            if not all(any(map(figure.allows, amounts)) for figure in find_figures(clause)):
                return False
        known = terms_of(f"{asked} {_CONNECTING_WORDS} {named or self.rows[:1]}").keys()
        if not self.rows or not terms_of(re.sub(NUMBER, " ", sentence)).keys() <= known:
            return False
        if named:
            return named[0] is self.rows[0]
        return any(figure.allows(amount) for figure in find_figures(sentence) for amount in _figures_of(self.rows[0]))


Source = Quoted | Calculated


def list_sources(pack: Pack) -> list[Source]:
    """The best first: figures, then the rows that match a filter if the best quote is one of them, then the quotes."""
    quotes = [Quoted(citation) for citation in pack.citations()]
    leading: list[Source] = []
    trailing: list[Source] = []
    for table in pack.tables:
        if found := table.computed:
            leads = found.is_figure or not quotes or _is_within(quotes[0].citation, table.citation)
            result = Calculated([table.citation], found.sql, found.columns, found.rows, found.count, found.warnings)
            (leading if leads else trailing).append(result)
    return [*leading, *quotes, *trailing]


def _is_within(quoted: Citation, table: Citation) -> bool:
    return quoted.artifact_id == table.artifact_id and Span.parse(quoted.locator).overlaps(Span.parse(table.locator))


def find_support(sentence: str, question: str, cited: Sequence[Source]) -> list[Source]:
    """The first of the sources that bears the sentence out, or else all the quotes if they do so together."""
    quotes = [source for source in cited if isinstance(source, Quoted)]
    for source in cited:
        if isinstance(source, Calculated) and source.supports(sentence, question):
            return [source]
        if isinstance(source, Quoted) and is_supported(sentence, source.find_premise(sentence)):
            return [source]
    if len(quotes) > 1 and is_supported(sentence, " ".join(source.find_premise(sentence) for source in quotes)):
        return list(quotes)
    return []


def _labels_of(row: Sequence[JsonValue]) -> set[int]:
    """The terms of the row's first text, by which a sentence names it."""
    return set(terms_of(next((value for value in row if isinstance(value, str)), "")))


def _figures_of(row: Sequence[JsonValue]) -> list[float]:
    """A share may be said as a percentage, and a text may hold numbers."""
    numbers = [value for value in row if isinstance(value, int | float)]
    written = [figure.amount for value in row if isinstance(value, str) for figure in find_figures(value)]
    return [*numbers, *(100 * number for number in numbers if 0 < abs(number) < 1), *written]
