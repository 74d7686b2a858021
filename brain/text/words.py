"""Stop words, stemming, and the words of a text that say what it is about.

Stored index terms depend on `INDEX_STOP_WORDS`, and the trained heads on the other two lists. A change to a list
therefore needs a reindex or a new fit.
"""

import re
from collections.abc import Iterable

import Stemmer

from brain.errors import Invalid


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_STOP_WORDS = _word_set("""
    a an and any are as at be been being by can do does for from had has have in into is it its of on or our should
    that the their them there these they this to was we were which who will with you your
""")
CLAIM_STOP_WORDS = _STOP_WORDS | _word_set("all also each every may must now per shall")
INDEX_STOP_WORDS = _STOP_WORDS | _word_set("""
    about but could did didn doesn don he her hers him his how i if isn me my ours she so some such than theirs then
    those wasn what when where while whom whose why would yours
""")
_SMALL_TALK = _word_set("""
    above actually after again against ago almost already alright although always another anybody anyone anything
    anyway around ask asked away back basically because before best better between big bit both bye came cause certain
    come comes coming course current definitely different doing done down dunno during easy eight either else end
    enough even ever everybody everyone everything exactly far few fifteen fifty fine first five forty four get gets
    getting give goes going gone gonna good got gotta great guess guys having hello here hey hundred idea instead just
    kay keep kind kinda know last least less let like likely little long look looking looks lot lots made make makes
    making many maybe mean means might mine more most much myself need needed needs never new next nice nine nope nor
    not nothing off okay once one ones only onto other others ourselves out over own people perhaps please point
    possible pretty probably put quite rather really right said same say saying says see seem seems seven since six
    somebody someone something sometimes sorry sort start still stuff suppose sure take talk talking tell ten thank
    thanks thing things think thinking thirty though thought three through time today too true try trying twelve
    twenty two under until upon use used using very wanna want wanted wants way well went whatever whether whole
    within without wow yeah yep yes yet
""")
_KEPT_AS_KEYWORDS = _word_set("didn doesn don isn ours shall theirs wasn whom whose yours")
_TOPIC_STOP_WORDS = (CLAIM_STOP_WORDS | INDEX_STOP_WORDS | _SMALL_TALK) - _KEPT_AS_KEYWORDS

_WORD = re.compile(r"[^\W\d_][\w'-]*\w")


def stem_words(words: Iterable[str], language: str = "english") -> list[str]:
    """A new stemmer each time: they are cheap, and may not be shared between threads."""
    try:
        stemmer = Stemmer.Stemmer(language, 0)
    except KeyError:
        raise Invalid(f"BRAIN_STEMMER must be one of {', '.join(Stemmer.algorithms())}") from None
    return list(stemmer.stemWords(words))


def keywords(text: str) -> list[str]:
    words = (word.removesuffix("'s") for word in _WORD.findall(text))
    return [word for word in words if len(word) > 2 and "'" not in word and word.lower() not in _TOPIC_STOP_WORDS]


def stems(text: str) -> set[str]:
    return set(stem_words(word.lower() for word in keywords(text)))
