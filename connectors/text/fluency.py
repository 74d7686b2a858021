"""Take the stumbles out of transcribed speech: "um we we could use a rem remote" becomes "we could use a remote"."""

import re
from collections.abc import Sequence

_FILLER = re.compile(
    r"(?<![\w-])(?:[Uu]h-huh|[Mm]m-hmm|[Uu]m+|[Uu]h+|[Ee]rm|[Hh]mm+|(?<!\d )[Mm]m+|[Aa]h)(?![\w-])[,.]?\s*"
)
_HESITATION = re.compile(r"\b(?:[Uu]m|[Uu]h|[Ee]rm)\b")
_NUMBER_WORD = r"(?:one|two|three|four|five|six|seven|eight|nine|zero|\w+ty)\b"
_WHOLE_WORD = r"(?:a|an|as|at|be|do|go|he|in|is|it|me|no|not|on|or|so|to|us|we|the|for|you|use|can|two|six)\b"
_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(?:[A-Z]_)+", lambda found: found[0].replace("_", "")),  # how transcripts spell out initials
        (r",? ?(?<!do )(?<!if )(?<!as )\b(?:[Yy]ou know|I mean|basically)\b,?|, like,", " "),
        (r" +", " "),
        (rf"(?<![\w'-])(?!{_WHOLE_WORD})([a-z]{{1,4}}) (?=\1[a-z])", ""),
        (r"(?<![\w'-])(?<!\d )(?:[b-z]|th|wh|sh)(?![\w'-]|\.\w) ?", ""),
        (rf"(?i)(?<![\w'-])(?!{_NUMBER_WORD})((?:[a-z']+ ){{0,3}}[a-z']+)(?:,? \1)+(?![\w'-])", r"\1"),
    )
]


def is_speech(texts: Sequence[str]) -> bool:
    """Typed text is left alone, since `go go test` or `-x y` is no stumble."""
    return sum(bool(_HESITATION.search(text)) for text in texts) > len(texts) / 20


def fluent(sentence: str) -> str:
    sentence = _FILLER.sub("", sentence)
    for pattern, replacement in _REPAIRS:
        sentence = pattern.sub(replacement, sentence)
    return sentence.strip(" ,")
