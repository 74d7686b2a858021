"""A pack as Markdown, with a numbered mark for each place that it cites."""

from collections.abc import Iterator
from urllib.parse import unquote

from brain.evidence.views import Citation
from brain.memory.views import Memory
from brain.packs.markdown import (
    CONFLICTS,
    PREAMBLE,
    UNREVIEWED,
    enclose,
    fence,
    inline,
    join_facts,
    section,
    write_conflict,
    write_day,
    write_memory,
    write_speaker,
)
from brain.packs.views import Contents, Omitted
from brain.store import tables as t
from connectors.locators import Locator, Span, describe

NOTHING = "Nothing that you may read answers this."
SECTIONS = {
    "decision": "Decisions",
    "constraint": "Constraints",
    "task": "Open work",
    "question": "Open work",
    "incident": "What went wrong",
    "outcome": "Outcomes",
}
OTHER_MEMORIES = "Also known"
MARKS_PER_MEMORY = 3


class _CitationMarks:
    """Numbers the places that a pack cites. A place inside a quoted one shares its mark."""

    def __init__(self, evidence: list[Citation]) -> None:
        self.places = [(citation.uri, citation.locator) for citation in evidence]
        self.quoted = len(evidence)

    def of(self, uri: str, locator: Locator, *, exact: bool = False) -> str:
        span = Span.parse(locator)
        for number, (other_uri, other) in enumerate(self.places, 1):
            if uri == other_uri and (locator == other if exact else span.join(Span.parse(other)) == Span.parse(other)):
                return f"[{number}]"
        self.places.append((uri, locator))
        return f"[{len(self.places)}]"

    def of_memory(self, memory: Memory) -> str:
        marks = [self.of(citation.uri, citation.locator) for citation in memory.evidence[:MARKS_PER_MEMORY]]
        return "".join(dict.fromkeys(marks))


def render_pack(contents: Contents, *, abstained: bool = False) -> str:
    marks = _CitationMarks(contents.evidence)
    blocks = [NOTHING if abstained else PREAMBLE, *_write_memories(contents, marks)]
    episodes = [
        fence(f"{episode.status} {marks.of(episode.uri, episode.locator, exact=True)}", episode.title)
        for episode in contents.episodes
    ]
    blocks += section("Episodes", episodes)
    names = _shorten_names([uri for uri, _ in marks.places])
    names |= {each.uri: inline(each.title) for each in contents.citations() if each.uri.startswith(t.MANAGED)}
    if contents.evidence:
        blocks += [
            "## Evidence",
            *(_write_quote(n, each, names[each.uri]) for n, each in enumerate(contents.evidence, 1)),
        ]
    also = [f"[{n}] {names[uri]}, {inline(describe(locator))}" for n, (uri, locator) in enumerate(marks.places, 1)]
    blocks += section("Also cited", also[marks.quoted :])
    blocks += section("Warnings", [inline(warning) for warning in contents.warnings])
    blocks += _write_omitted(contents.omitted)
    return enclose(blocks)


def _write_memories(contents: Contents, marks: _CitationMarks) -> Iterator[str]:
    for title in dict.fromkeys([*SECTIONS.values(), OTHER_MEMORIES, UNREVIEWED]):
        memories = [memory for memory in contents.memories if _section_of(memory) == title]
        yield from section(title, [write_memory(memory, marks.of_memory(memory)) for memory in memories])
    yield from section(CONFLICTS, [write_conflict(conflict, marks.of_memory) for conflict in contents.conflicts])


def _section_of(memory: Memory) -> str:
    if not memory.admitted:
        return UNREVIEWED
    return OTHER_MEMORIES if memory.closed else SECTIONS.get(memory.type, OTHER_MEMORIES)


def _write_quote(number: int, citation: Citation, name: str) -> str:
    place = describe(citation.locator) + (f" (labelled {citation.label})" if citation.label else "")
    caution = f"caution: {citation.caution}" if citation.caution else ""
    facts = join_facts(name, place, write_speaker(citation.speaker or citation.role), write_day(citation.time), caution)
    text = citation.quote if citation.quote.startswith(citation.heading) else f"{citation.heading}\n{citation.quote}"
    return fence(f"[{number}] {facts}", text)


def _write_omitted(omitted: Omitted) -> list[str]:
    nouns = {
        "evidence": ("passage", "passages"),
        "memories": ("memory", "memories"),
        "episodes": ("episode", "episodes"),
    }
    counts = [f"{count} {nouns[name][count > 1]}" for name, count in omitted if count]
    return [f"Left out to fit the budget: {', '.join(counts)}."] if counts else []


def _shorten_names(uris: list[str]) -> dict[str, str]:
    """Each file's name, with as many of its folders as tell it from the others."""
    paths = {uri: unquote(uri).split("/") for uri in uris}

    def shortest(path: list[str]) -> str:
        others = [other for other in paths.values() if other != path]
        depth = next((n for n in range(1, len(path)) if all(other[-n:] != path[-n:] for other in others)), len(path))
        return inline("/".join(path[-depth:]))

    return {uri: shortest(path) for uri, path in paths.items()}
