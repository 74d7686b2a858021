"""What a sentence is doing, as far as its wording tells. The patterns are English, and read `prose.Sentence` text."""

import re

from brain.claims.patterns import phrases

ACTIONS = (
    "add|adopt|analy[sz]e|audit|build|bump|change|check|clean|compare|configure|convert|create|debug|delete|deploy|design"
    "|disable|document|draft|drop|enable|explain|extract|find|fix|generate|help|implement|improve|investigate|keep|list"
    "|look|make|merge|migrate|move|optimi[sz]e|plan|port|prepare|refactor|register|release|remove|rename|replace|revert"
    "|review|rewrite|run|set|ship|show|simplify|split|summari[sz]e|support|switch|test|update|upgrade|use|verify|write"
)
ACTIONS_DONE = (
    "added|bumped|changed|closed|committed|completed|converted|created|deleted|deployed|disabled|dropped|enabled|extracted"
    "|finished|fixed|generated|implemented|landed|launched|merged|migrated|moved|opened|published|pushed|refactored"
    "|registered|released|removed|renamed|replaced|resolved|restored|reverted|rewrote|rolled back|rotated|sent|shipped"
    "|signed|switched|updated|upgraded|wired|wrote"
)

_OPENERS = re.compile(
    r"^(?:(?:ok(?:ay)?|well(?= (?:I|we|you|if|the|it)\b)|yeah|yep|alright|all right|so(?! far)|and|but|then"
    r"|also|oh|anyway|actually|basically|please|hey|hi"
    r"|thanks|thank you|'?kay)\b[,.!:]?\s+|(?:yes|no|well|right|great|good|cool|sure|fine|now|first|next"
    r"|finally|however|note"
    r"|perfect|agreed|got it|understood|fyi|btw|again|overall|in short|short answer)(?:[,.!:]|\s[\u2014-])\s+)+",
    re.IGNORECASE,
)
REQUEST = re.compile(
    r"^(?:(?:can|could|would|will) (?:you|we) (?:please |also |just |maybe )*|let'?s (?:also |now )?|(?:now "
    r"|you should )"
    rf"(?=(?:{ACTIONS})\b)|(?:I|we)(?: want| need|'d like| would like)(?: you)? to |(?=(?:{ACTIONS})\b))(?P<action>.+)",
    re.IGNORECASE,
)
ASSENT = re.compile(
    r"(?:(?:yes|yeah|yep|ok(?:ay)?|sure|great|perfect|please|thanks)\W+)*"
    r"(?:(?:(?:let'?s )?(?:do|go with|go for|ship) (?:it|that|this|so)|go ahead|sounds good|agreed|approved|please do"
    r"|make it so|that works|good idea)\b\W*)+(?:(?:then|please|thanks)\W*)*$",
    re.IGNORECASE,
)
THANKS = re.compile(r"(?:(?:ok(?:ay)?|thanks|thank you|great|perfect|nice|cool|bye|lgtm)\b\W*)+$", re.IGNORECASE)
PROGRESS = phrases(
    r"let me|tell me|I can|want me to|^now(?=,? (?:I|let|the|add|fix|run)\b)|I(?:'ll| will| need to| must"
    r"| want to|'m going to) (?:now |first |also |just )?(?:check|look|read|run|rerun|verify|wait"
    r"|inspect|explore|search|start|begin|gather|fetch|confirm|trace|review|take a look|see|investigate|format|dig)",
    r"I(?:'m| am) (?:now |also )?(?:check|look|read|runn|rerunn|verify|wait|inspect|explor|search|scann|trac|validat"
    r"|narrow|formatt|review|do|edit|patch|tighten)ing",
    r"^(?:checking|looking|reading|running|waiting|reviewing|starting|working on)|here(?:'s| is| are)|I (?:now )?have "
    r"(?:everything|enough|a complete|the full)|say the word|let me know|if you(?:'d)? (?:want|like|prefer)",
)
DONE = phrases(
    rf"^(?:(?:I|we)(?:'ve| have)? (?:also |just |now )?)?(?:{ACTIONS_DONE})",
    rf"(?:is|are|was|were|(?:has|have) been) (?:now |all |finally |successfully )?(?:done|complete|live"
    rf"|{ACTIONS_DONE})",
    r"(?:has|have) (?:finished|completed|landed|shipped)|(?:finished|completed|succeeded)(?= successfully|\W*$)",
    r"now (?:pass(?:es)?|works?|succeeds?)|(?:fix|it) worked",
)
PLANNED = phrases(r"(?:I|we)(?:'ll| will|(?:'m|'re| am| are) going to)|let's|if|once|when|until|should be")
UNFINISHED = phrases(
    r"(?:(?:is|are|was|were|(?:has|have)(?=\S*(?: not)?(?: yet)? been))(?: still)?(?: not|n't)|not yet)"
    r"(?: yet| been| fully)* (?:done|finished|complete"
    rf"|ready|started|written|tested|{ACTIONS_DONE})",
    r"still (?:needs?|ha(?:s|ve) to(?! be)|fails?|failing|open|pending|missing|broken|outstanding|to do)"
    r"|remains? (?:open|to be)",
    r"(?:yet|left) to (?:be|do)",
)
BLOCKED = phrases(
    r"(?:am|is|are|I'm|we're|remains?|still) blocked|^blocked|(?:can(?:no|')t|unable to) (?:proceed|continue"
    r"|go further)",
    r"waiting (?:on|for) (?:\w+ ){0,3}(?:approval|access|credentials|sign-off)",
)


def without_openers(sentence: str) -> str:
    """The sentence from its first word that matters, without "Okay, so"."""
    return _OPENERS.sub("", sentence)


def capitalized(text: str) -> str:
    """A name from code, such as `git-sync` or `parseURL`, keeps its case."""
    return text[0].upper() + text[1:] if re.match(r"[a-z']+(?:[,:]?\s|$)", text) else text
