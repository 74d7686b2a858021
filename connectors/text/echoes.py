"""Keep the brain's own output from coming back as evidence."""

import re

from connectors.text.markup import cut

LEFT_OUT = "[Company Brain output left out]"

PACK_TAG = "company-brain-pack"
_ESCAPED_TAG = re.compile(rf"(?:<|\\u003[cC]|&lt;)(?:\\*/)?{PACK_TAG}")
_CITATION_KEYS = [re.compile(rf"""{key}\\*["']\s*:""") for key in ("artifact_id", "locator", "quote")]
_OPENS_AS_JSON = re.compile(r'[\s\[]*+\{\s*+"')


def without_packs(text: str, *, keep_lines: bool = False) -> str:
    """The text with a marker in place of each pack."""
    return cut(text, PACK_TAG, LEFT_OUT, keep_lines=keep_lines) if PACK_TAG in text else text


def is_saved_reply(text: str) -> bool:
    """Is it a reply of ours in JSON? That repeats its quotes and memories outside the pack's tags."""
    return bool(_OPENS_AS_JSON.match(text)) and _has_citations(text)


def is_our_output(text: str) -> bool:
    """Does it hold a pack or citations, under any depth of JSON escaping?"""
    return bool(PACK_TAG in text and _ESCAPED_TAG.search(text)) or _has_citations(text)


def _has_citations(text: str) -> bool:
    return all(key.search(text) for key in _CITATION_KEYS)
