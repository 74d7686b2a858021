"""The words of a text that say what it is about."""

import re

import Stemmer

_WORD = re.compile(r"[^\W\d_][\w'-]*\w")
_COMMON = frozenset(
    """
    about above actually after again against ago all almost already alright also although always and another any
    anybody anyone anything anyway are around ask asked away back basically because been before being best better
    between big bit both but bye came can cause certain come comes coming could course current definitely did
    different does doing done down dunno during each easy eight either else end enough even ever every everybody
    everyone everything exactly far few fifteen fifty fine first five for forty four from get gets getting give goes
    going gone gonna good got gotta great guess guys had has have having hello her here hers hey him his how hundred
    idea instead into its just kay keep kind kinda know last least less let like likely little long look looking looks
    lot lots made make makes making many may maybe mean means might mine more most much must myself need needed needs
    never new next nice nine nope nor not nothing now off okay once one ones only onto other others our ourselves out
    over own people per perhaps please point possible pretty probably put quite rather really right said same say
    saying says see seem seems seven she should since six some somebody someone something sometimes sorry sort start
    still stuff such suppose sure take talk talking tell ten than thank thanks that the their them then there these
    they thing things think thinking thirty this those though thought three through time today too true try trying
    twelve twenty two under until upon use used using very wanna want wanted wants was way well went were what
    whatever when where whether which while who whole why will with within without would wow yeah yep yes yet you your
    """.split()  # noqa: SIM905
)


def keywords(text: str) -> list[str]:
    words = (word.removesuffix("'s") for word in _WORD.findall(text))
    return [word for word in words if len(word) > 2 and "'" not in word and word.lower() not in _COMMON]


def stems(text: str) -> set[str]:
    return set(Stemmer.Stemmer("english", 0).stemWords([word.lower() for word in keywords(text)]))
