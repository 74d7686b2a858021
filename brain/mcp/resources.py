"""Citations as resources. Reading one is an inspection."""

import json
import re
from urllib.parse import unquote

from mcp import types

from brain.access.caller import Caller
from brain.errors import Invalid
from brain.lookup.inspection import InspectRequest, inspect
from brain.mcp.protocol import parse_arguments

CITATION = types.ResourceTemplate(
    name="citation",
    title="A place in a source",
    uri_template="brain://artifacts/{artifact_id}?locator={locator}",
    description='The checked quote at a citation. The locator is JSON, such as {"pages":[3,3]}, percent-encoded.',
    mime_type="application/json",
)

_URI = re.compile(r"brain://artifacts/([^/?]+)\?locator=(.{1,4000})")


def read_citation(caller: Caller, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    text = inspect(caller, _inspection(asked.uri)).model_dump_json(exclude_none=True)
    contents = types.TextResourceContents(uri=asked.uri, mime_type=CITATION.mime_type, text=text)
    # Permissions and sources change, so no one may keep the answer.
    return types.ReadResourceResult(contents=[contents], cache_scope="private", ttl_ms=0)


def _inspection(uri: str) -> InspectRequest:
    if not (found := _URI.fullmatch(uri)):
        raise Invalid(f"a resource's URI has the form {CITATION.uri_template}")
    try:
        locator = json.loads(unquote(found[2]))
    except (ValueError, RecursionError):
        raise Invalid('the locator is not JSON, such as {"lines":[1,5]}') from None
    return parse_arguments(InspectRequest, {"artifact_id": found[1], "locator": locator})
