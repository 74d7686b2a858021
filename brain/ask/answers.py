"""Answer a question in words.

With a language model, each sentence that it writes is checked against the source that it cites, and left out if that
does not bear it out. Without one, or if nothing that it wrote is left, the answer is a computed figure or the best
excerpt. The model is sent nothing above `BRAIN_LLM_CEILING`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from brain.access.caller import Caller
from brain.ask.dialogue import NO_ANSWER, Dialogue, fetch_pack
from brain.ask.sentences import Drafted, split_sentences
from brain.ask.sources import Calculated, Quoted, Source, find_support, list_sources
from brain.ask.views import Answer, Method, Question, Sentence
from brain.evidence.views import Citation
from brain.inference.llm import NoReply, configured_chat
from brain.packs.views import Pack
from brain.settings import settings
from brain.tables.views import write_row
from brain.text.terms import terms_of

NOTHING = "The sources that you may read do not answer this."
PATIENCE_SECONDS = 180
MOST_SENTENCES = 8
MOST_GUESSES = 2
MOST_ROWS_SAID = 20


@dataclass
class _Draft:
    sentences: list[str] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_declined: bool = False

    def add(self, text: str, sources: Sequence[Source]) -> Sentence:
        cited = [citation for source in sources for citation in source.citations]
        for citation in cited:
            if citation not in self.citations:
                self.citations.append(citation)
                notes = filter(None, [citation.caution, citation.status_note])
                self.warnings += [f"[{len(self.citations)}]: {note}" for note in notes]
        for source in sources:
            if isinstance(source, Calculated) and source.sql not in self.queries:
                self.queries.append(source.sql)
                self.warnings += source.warnings
        marks = "".join(f"[{self.citations.index(citation) + 1}]" for citation in cited)
        self.sentences.append(f"{text} {marks}")
        return Sentence(sentence=self.sentences[-1])

    def finish(self, method: Method | None, pack: Pack) -> Answer:
        return Answer(
            answer=" ".join(self.sentences) or NOTHING,
            citations=self.citations,
            abstained=not self.sentences,
            method=method if self.sentences else None,
            queries=self.queries,
            warnings=[*self.warnings, *pack.warnings],
        )


def ask(caller: Caller, request: Question) -> Answer:
    """A short answer in which every sentence is cited, or word that there is none."""
    return next(event for event in stream_answer(caller, request) if isinstance(event, Answer))


def stream_answer(caller: Caller, request: Question) -> Iterator[Sentence | Answer]:
    """Each sentence as soon as it has been checked, and then the whole."""
    pack, draft = fetch_pack(caller, request, request.question), _Draft()
    best = None if pack.abstained else next(iter(list_sources(pack)), None)
    if chat := configured_chat():
        ceiling = min(caller.ceiling, settings().llm_ceiling, key=lambda classification: classification.level)
        limited = replace(caller, ceiling=ceiling)
        sendable = pack if limited == caller else fetch_pack(limited, request, request.question)
        if _list_parts([best] if best else []) <= _list_parts(list_sources(sendable)):
            yield from _write_with_model(
                Dialogue(replace(chat, timeout=PATIENCE_SECONDS), limited, request), sendable, draft
            )
        else:
            draft.warnings.append("The best source may not be sent to the language model (BRAIN_LLM_CEILING).")
        if draft.sentences or draft.is_declined:
            yield draft.finish("model", pack)
            return
    match best:
        case Calculated() as source:
            yield draft.add(_say_result(source), [source])
            yield draft.finish("computed", pack)
        case Quoted() as source:
            yield draft.add(source.citation.quote, [source])
            yield draft.finish("excerpt", pack)
        case None:
            yield draft.finish(None, pack)


def _write_with_model(dialogue: Dialogue, pack: Pack, draft: _Draft) -> Iterator[Sentence]:
    left_out, seen = 0, set()
    try:
        for drafted in islice(split_sentences(dialogue.write(pack)), MOST_SENTENCES):
            if drafted.text.upper().startswith(NO_ANSWER):
                draft.is_declined = True
                break
            if drafted.text in seen:
                continue
            seen.add(drafted.text)
            if support := _check_sentence(drafted, dialogue):
                yield draft.add(drafted.text, support)
            else:
                left_out += 1
    except NoReply as failure:
        draft.warnings.append(f"The language model failed: {failure}.")
    if left_out:
        draft.warnings.append(f"Left out for lack of support in the sources: {left_out} of the model's sentences.")


def _check_sentence(drafted: Drafted, dialogue: Dialogue) -> list[Source]:
    """A small model often forgets its marks. Its sentence is then held against the sources that are most like it."""
    sources, question = dialogue.sources, dialogue.asked.question
    if drafted.numbers:
        cited = [sources[number - 1] for number in drafted.numbers if 1 <= number <= len(sources)]
        return find_support(drafted.text, question, cited)
    wanted = terms_of(drafted.text).keys()
    alike = sorted(sources, key=lambda source: -len(wanted & terms_of(str(source.describe())).keys()))
    return find_support(drafted.text, question, alike[:MOST_GUESSES])


def _list_parts(sources: Sequence[Source]) -> set[tuple[object, object]]:
    return {(cited.artifact_id, cited.locator.get("sheet")) for source in sources for cited in source.citations}


def _say_result(result: Calculated) -> str:
    rows = [write_row(result.columns, row) for row in result.rows[:MOST_ROWS_SAID]]
    more = f"; and {result.count - len(rows):,} more" if result.count > len(rows) else ""
    return "; ".join(rows) + more
