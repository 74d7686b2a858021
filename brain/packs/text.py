"""A pack as Markdown, with a numbered mark for each place that it cites."""

from collections.abc import Iterator
from urllib.parse import unquote

from brain.evidence.handles import write_handle
from brain.evidence.views import Citation
from brain.memory.views import Memory
from brain.packs import markdown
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
        self.handles = [citation.handle for citation in evidence]
        self.quoted = len(evidence)

    def of(self, uri: str, locator: Locator, handle: str, *, exact: bool = False) -> str:
        span = Span.parse(locator)
        for number, (other_uri, other) in enumerate(self.places, 1):
            if uri == other_uri and (locator == other if exact else span.join(Span.parse(other)) == Span.parse(other)):
                return f"[{number}]"
        self.places.append((uri, locator))
        self.handles.append(handle)
        return f"[{len(self.places)}]"

    def of_memory(self, memory: Memory) -> str:
        marks = [self.of(cited.uri, cited.locator, cited.handle) for cited in memory.evidence[:MARKS_PER_MEMORY]]
        return "".join(dict.fromkeys(marks))


def render_pack(contents: Contents, *, abstained: bool = False) -> str:
    marks = _CitationMarks(contents.evidence)
    blocks = [NOTHING if abstained else markdown.PREAMBLE, *_write_memories(contents, marks)]
    episodes = []
    for episode in contents.episodes:
        handle = write_handle(episode.opening_id) if episode.opening_id else ""
        mark = marks.of(episode.uri, episode.locator, handle, exact=True)
        episodes.append(markdown.fence(f"{episode.status} {mark}", episode.title))
    blocks += markdown.section("Episodes", episodes)
    names = _shorten_names([uri for uri, _ in marks.places])
    for citation in contents.citations():
        if citation.uri.startswith(t.MANAGED):
            names[citation.uri] = markdown.inline(citation.title)
    if contents.evidence:
        blocks.append("## Evidence")
    for number, citation in enumerate(contents.evidence, 1):
        blocks.append(_write_quote(number, citation, names[citation.uri]))
    places = [f"{names[uri]}, {markdown.inline(describe(locator))}" for uri, locator in marks.places]
    numbered = [f"[{number}] {place} {marks.handles[number - 1]}" for number, place in enumerate(places, 1)]
    blocks += markdown.section("Also cited", numbered[marks.quoted :])
    blocks += markdown.section("Warnings", [markdown.inline(warning) for warning in contents.warnings])
    blocks += _write_omitted(contents.omitted)
    return markdown.enclose(blocks)


def _write_memories(contents: Contents, marks: _CitationMarks) -> Iterator[str]:
    for title in dict.fromkeys([*SECTIONS.values(), OTHER_MEMORIES, markdown.UNREVIEWED]):
        memories = [memory for memory in contents.memories if _section_of(memory) == title]
        entries = [markdown.write_memory(memory, marks.of_memory(memory)) for memory in memories]
        yield from markdown.section(title, entries)
    conflicts = [markdown.write_conflict(conflict, marks.of_memory) for conflict in contents.conflicts]
    yield from markdown.section(markdown.CONFLICTS, conflicts)


def _section_of(memory: Memory) -> str:
    if not memory.admitted:
        return markdown.UNREVIEWED
    return OTHER_MEMORIES if memory.closed else SECTIONS.get(memory.type, OTHER_MEMORIES)


def _write_quote(number: int, citation: Citation, name: str) -> str:
    place = describe(citation.locator) + (f" (labelled {citation.label})" if citation.label else "")
    caution = f"caution: {citation.caution}" if citation.caution else ""
    speaker = markdown.write_speaker(citation.speaker or citation.role)
    facts = markdown.join_facts(name, place, speaker, markdown.write_day(citation.time), caution)
    text = citation.quote if citation.quote.startswith(citation.heading) else f"{citation.heading}\n{citation.quote}"
    return markdown.fence(f"[{number}] {facts} {citation.handle}", text)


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
        return markdown.inline("/".join(path[-depth:]))

    return {uri: shortest(path) for uri, path in paths.items()}
