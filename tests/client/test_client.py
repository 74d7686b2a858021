import re
import subprocess
import sys
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, get_args, get_origin, get_type_hints, is_typeddict

import pytest

from brain.client import BrainError, Citation, Pack, Proposed, Verification, connect

RULE = "We decided that refunds take 30 days."
REPLIES = {"/context": Pack, "/inspect": Citation, "/memories": Proposed, "/verify": Verification}
JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null", dict: "object"}


def assert_describes(hint, schema, schemas):
    """Whatever the schema allows is of the hinted type."""
    if "$ref" in schema:
        schema = schemas[schema["$ref"].rpartition("/")[2]]
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        for name, inner in get_type_hints(hint).items():
            assert_describes(inner, schema["properties"][name], schemas)
    elif origin is list:
        assert_describes(arguments[0], schema["items"], schemas)
    elif origin is UnionType:
        for inner, option in zip(arguments, schema["anyOf"], strict=True):
            assert_describes(inner, option, schemas)
    elif origin is Literal:
        assert set(arguments) == set(schema["enum"])
    else:
        assert schema["type"] == JSON_TYPES[origin or hint]


def test_the_types_are_those_of_the_openapi_document(brain):
    document = brain.owner.request("GET", "/openapi.json")
    for path, reply in REPLIES.items():
        content = document["paths"][f"/v1{path}"]["post"]["responses"]["200"]["content"]
        assert_describes(reply, content["application/json"]["schema"], document["components"]["schemas"])


def test_the_manuals_example_and_the_other_calls(brain):
    brain.load(brain.write("refunds.md", RULE))
    [example] = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/how-to/python.md").read_text(), re.DOTALL
    )
    exec(example, names := {})
    assert RULE in names["prompt"]
    assert names["prompt"].endswith(names["question"])

    client = connect(start=False)
    [found] = client.search("refunds", limit=1, space="/acme")
    assert client.inspect(found["artifact_id"], found["locator"])["quote"] == RULE
    assert client.verify("Refunds take 30 days.")["supporting"][0]["citation"]["quote"] == RULE
    memory = client.propose("Refunds take 30 days.", evidence=[found])
    assert (memory["space"], memory["evidence"][0]["quote"]) == ("/acme", RULE)
    with pytest.raises(BrainError, match="tokens"):
        client.context("refunds", tokens=1)


def test_it_imports_only_the_standard_library():
    script = "import sys; known = {*sys.modules}; import brain.client; print(*{*sys.modules} - known)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names == {"brain"}
