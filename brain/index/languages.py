"""Keep count of the languages of a part as its passages are written."""

from brain.store import tables as t
from brain.text.languages import detect_language, main_language
from connectors.base import Passage, Role

READ_IN_FULL = 64
SAMPLE_STEP = 16


def count_language(part: t.Part, passage: Passage, *, ordinal: int) -> None:
    """A long part is only sampled, and what tools print says nothing of the language that people use."""
    step = 1 if ordinal < READ_IN_FULL else SAMPLE_STEP
    if ordinal % step or (passage.turn and passage.turn.role in (Role.TOOL, Role.HARNESS)):
        return
    language = detect_language(passage.text)
    size = step * len(passage.text.encode(errors="replace"))  # a Chinese character says more than a letter
    part.languages = part.languages | {language: part.languages.get(language, 0) + size}
    part.language = main_language(part.languages)
