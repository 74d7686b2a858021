"""Keep the brain's own output from coming back as evidence."""

import re

from connectors.logs.markup import cut

LEFT_OUT = "[Company Brain output left out]"

_PACK = "company-brain-pack"
_PACK_TAG = re.compile(rf"(?:<|\\u003[cC]|&lt;)(?:\\*/)?{_PACK}")
_CITATION_KEYS = [re.compile(rf"""{key}\\*["']\s*:""") for key in ("artifact_id", "locator", "quote")]


def without_packs(text: str) -> str:
    return cut(text, _PACK, LEFT_OUT) if _PACK in text else text


def is_our_output(text: str) -> bool:
    """Does it hold a pack or citations, under any depth of JSON escaping?"""
    return bool(_PACK in text and _PACK_TAG.search(text)) or all(key.search(text) for key in _CITATION_KEYS)
