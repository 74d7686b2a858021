import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.agents import jsonc, toml
from brain.agents.files import Change
from brain.errors import Conflict

GAPS = st.sampled_from(["", " ", "\n  ", ' // NOTE, "}\n', "/* NOTE ,] */"])
WORDS = st.sampled_from(["a", "b", "http://c/*", ',}"\\', "é"])
VALUES = st.recursive(WORDS | st.integers(0, 9), lambda inner: st.lists(inner, max_size=2), max_leaves=3)


def laid_out(draw, value):
    if not isinstance(value, dict | list):
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    if isinstance(value, dict):
        brackets, members = "{}", [f"{draw(GAPS)}{json.dumps(k)}:{laid_out(draw, v)}" for k, v in value.items()]
    else:
        brackets, members = "[]", [laid_out(draw, each) for each in value]
    comma = "," * (bool(members) and draw(st.booleans()))
    return draw(GAPS) + brackets[0] + ",".join(members) + comma + draw(GAPS) + brackets[1] + draw(GAPS)


@settings(max_examples=100)
@given(st.dictionaries(WORDS, VALUES, max_size=3), st.data())
def test_an_edit_changes_one_value_and_loses_no_comment_however_the_json_is_laid_out(servers, data):
    text = laid_out(data.draw, {"servers": servers})
    added = jsonc.put(text, ["servers", "ours"], {"args": ["x"]})
    assert jsonc.parse(added) == {"servers": servers | {"ours": {"args": ["x"]}}}
    removed = jsonc.remove(added, ["servers", "ours"])
    assert re.sub(r"\s", "", removed) == re.sub(r"\s", "", text)
    assert jsonc.parse(removed) == {"servers": servers}
    for name in servers:
        rest = {key: value for key, value in servers.items() if key != name}
        assert jsonc.parse(jsonc.remove(added, ["servers", name]))["servers"] == rest | {"ours": {"args": ["x"]}}
        assert jsonc.parse(jsonc.remove(text, ["servers", name]))["servers"] == rest


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { other = { command = "x" } } # kept\n',
        'mcp_servers.other.command = "x" # kept\n',
        '[mcp_servers]\nother = { command = "x" }\n# kept\n[tui]\n',
        '[mcp_servers."ours"]\ncommand = "old"\n[mcp_servers.ours.env]\nA = "b"\n\n# kept\n[mcp_servers.other]\nx = 1',
        '[mcp_servers]\nours.command = "old"\n# kept\nother.command = "x"\n',
    ],
)
def test_each_way_of_writing_a_toml_table_can_be_edited(text):
    keys, other = ["mcp_servers", "ours"], toml.parse(text)["mcp_servers"]["other"]
    if "ours" not in text:
        text = toml.put(text, keys, {"command": "old", "env": {"A": "b"}})
    text = toml.put(text, [*keys, "command"], "new")
    assert toml.parse(text)["mcp_servers"]["ours"]["command"] == "new"
    text = toml.remove(text, keys)
    assert toml.parse(text)["mcp_servers"] == {"other": other}
    assert "# kept" in text


def test_a_file_that_its_client_has_just_rewritten_is_not_overwritten(tmp_path):
    (file := tmp_path / "mcp.json").write_text("newer")
    with pytest.raises(Conflict, match="changed meanwhile"):
        Change(file, b"older", b"ours").apply()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["newer"]
