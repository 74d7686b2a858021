"""Text to index terms. A term is the 32-bit hash of a stem, and a passage keeps only how often each occurs.

A word has a term for each way that people type it: Köhler as Kohler and Koehler, and SUP-4471 whole and in its parts.
Scripts that join their words, or a word and its particles, are cut into pairs of characters.

Stored indexes depend on all this, so a change here needs `SHARED_VERSION` raised.
"""

import re
import unicodedata
import zlib
from collections import Counter
from functools import lru_cache

from brain.settings import settings
from brain.text.words import INDEX_STOP_WORDS, stem_words

LONGEST_WORD = 80

_SYLLABLES = r"\u3400-\u9fff\uac00-\ud7a3"  # Chinese characters and Hangul, of which one may be a word
JOINED_SCRIPTS = rf"{_SYLLABLES}\u3005\u3041-\u30fa\u30fc\u0e01-\u0e4e"
_LETTER = rf"[^\W{JOINED_SCRIPTS}]"
_WORD = re.compile(
    rf"[{JOINED_SCRIPTS}]+|\d+(?:[.,]\d+)+|[A-Za-z](?:\+\+|#(?!\d))|{_LETTER}+(?:['\u2019][a-z]{{1,2}}\b)?"
)
_IDENTIFIER = re.compile(rf"(?<!{_LETTER})([A-Za-z]{{2,10}})-(\d{{2,12}})(?!{_LETTER})")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_JOINED = re.compile(f"[{JOINED_SCRIPTS}]")
_SYLLABLE = re.compile(f"[{_SYLLABLES}]")
_CLITIC = re.compile(r"['\u2019].*")
_ARABIC = re.compile(r"[\u0621-\u064a]")
_ARABIC_ARTICLE = re.compile(r"^(?:\u0648?[\u0628\u0641\u0643]?\u0627\u0644|\u0648?\u0644\u0644)(?=...)")
_ARABIC_ENDING = re.compile(r"(?<=...)(?:\u0647\u0627|\u0627[\u062a\u0646]|[\u0648\u064a]\u0646|\u064a?\u0647|\u064a)$")

_ARABIC_FORMS = {
    **dict.fromkeys([*range(0x064B, 0x0653), 0x0640, 0x0670]),  # vowel marks, and the stroke that stretches a word
    **dict.fromkeys([0x0622, 0x0623, 0x0625, 0x0671], 0x0627),  # the forms of alef
    **{0x0649: 0x064A, 0x0629: 0x0647},  # the final forms of yeh and teh
    **{zero + digit: ord("0") + digit for zero in (0x0660, 0x06F0) for digit in range(10)},
}
# Unicode gives these letters no plain form.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_ACCENT = re.compile(r"[\u0300-\u036f]")


def terms_of(text: str) -> Counter[int]:
    text = _normalize(text)
    terms = Counter([term for word in _WORD.findall(text) for term in _terms_of_word(word)])
    terms.update(term for parts in _IDENTIFIER.findall(text) for term in hash_words(["".join(parts).lower()]))
    return terms


def fold(text: str) -> str:
    """The text in lower case and without accents."""
    unaccented = _ACCENT.sub("", unicodedata.normalize("NFD", _normalize(text).casefold()))
    return unicodedata.normalize("NFC", unaccented).translate(_PLAIN_LETTERS)


def hash_words(words: list[str]) -> list[int]:
    """One term for each word, which is already folded."""
    return [_hash(stem) for stem in stem_words(words, settings().stemmer)]


def _normalize(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_ARABIC_FORMS)


def _terms_of_word(word: str) -> tuple[int, ...]:
    if _JOINED.match(word):
        pairs = [word[at : at + 2] for at in range(len(word) - 1)]
        return tuple(map(_hash, dict.fromkeys(pairs + _SYLLABLE.findall(word))))
    return _terms_of_spaced_word(word[:LONGEST_WORD])


@lru_cache(maxsize=100_000)
def _terms_of_spaced_word(word: str) -> tuple[int, ...]:
    """The word's term, and those of its pieces, so that `maxPackBytes` and `FY2018` are found by `pack` and `2018`."""
    word = _CLITIC.sub("", word)
    if word.casefold() in INDEX_STOP_WORDS and not (len(word) > 1 and word.isupper()):
        return ()
    if word[0].isdigit() and ("," in word or "." in word):
        forms = [word.replace(",", "").rstrip("0").rstrip(".") if "." in word else word.replace(",", "")]
    elif _ARABIC.match(word):
        forms = [_ARABIC_ENDING.sub("", _ARABIC_ARTICLE.sub("", word))]
    else:
        unaccented = _ACCENT.sub("", unicodedata.normalize("NFD", word))
        pieces = _PIECE.findall(unaccented) if unaccented.isascii() else []
        forms = [fold(word), fold(word.lower().translate(_SPELLED_OUT))]
        forms += [piece.lower() for piece in pieces if len(piece) > 1 and piece.lower() not in INDEX_STOP_WORDS]
    return tuple(dict.fromkeys(hash_words(forms)))


def _hash(stem: str) -> int:
    return zlib.crc32(stem.encode()) - 2**31
