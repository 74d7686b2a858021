"""Text to index terms. A term is the 32-bit hash of a stem, and a passage keeps only how often each occurs."""

import re
import unicodedata
import zlib
from collections import Counter
from functools import lru_cache

from brain.settings import settings
from brain.text.words import INDEX_STOP_WORDS, stem_words

_WORD = re.compile(r"\d+(?:[.,]\d+)+|\w+(?:['\u2019][a-z]{1,2}\b)?")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]")
_CLITIC = re.compile(r"['\u2019].*")
LONGEST_WORD = 80


def terms_of(text: str) -> Counter[int]:
    words = _WORD.findall(unicodedata.normalize("NFKC", text))
    return Counter([term for word in words for term in _terms_of_word(word[:LONGEST_WORD])])


@lru_cache(maxsize=100_000)
def _terms_of_word(word: str) -> tuple[int, ...]:
    """The word's term, and those of its pieces, so that `maxPackBytes` and `FY2018` are found by `pack` and `2018`."""
    word = _CLITIC.sub("", word)
    if word.casefold() in INDEX_STOP_WORDS and not (len(word) > 1 and word.isupper()):
        return ()
    if _UNSPACED.search(word):
        forms = [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
    elif word[0].isdigit() and ("," in word or "." in word):
        forms = [word.replace(",", "").rstrip("0").rstrip(".") if "." in word else word.replace(",", "")]
    else:
        plain = "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))
        pieces = _PIECE.findall(plain) if plain.isascii() else []
        forms = [plain, *(piece for piece in pieces if len(piece) > 1 and piece.lower() not in INDEX_STOP_WORDS)]
    stems = dict.fromkeys(stem_words([form.casefold() for form in forms], settings().stemmer))
    return tuple(zlib.crc32(stem.encode()) - 2**31 for stem in stems)
