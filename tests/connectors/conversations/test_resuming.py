import io

import pytest

from connectors import registry
from connectors.base import CannotResume, Note, Passage, Place, Source
from tests.connectors.reading import Reading, jsonl


class Metered(io.BytesIO):
    taken = 0

    def read(self, size=-1):
        self.taken += len(data := super().read(size))
        return data

    def readline(self, size=-1):
        self.taken += len(data := super().readline(size))
        return data


def rollout(rounds):
    yield {"type": "session_meta", "payload": {"id": "s1", "cwd": "/srv/shop", "git": {"branch": "main"}}}
    for n in range(rounds):
        time = {"timestamp": 1_700_000_001 + n}
        said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": f"Step {n}. " * 200}]}
        call = {"type": "function_call", "name": "shell", "call_id": f"c{n}", "arguments": '{"command":"ls"}'}
        result = {"type": "function_call_output", "call_id": f"c{n}", "output": "README"}
        yield {**time, "type": "event_msg", "payload": {"type": "user_message", "message": f"Step {n}. " * 200}}
        yield from ({**time, "type": "response_item", "payload": item} for item in (said, said, call, result))


def resumed(source, passage):
    return list(registry.read_from(source, Place(passage.locator, passage.offset)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "records",
    [list(rollout(3)), [{"role": "user", "content": "yes"}] * 4, [{"sku": n} for n in range(4)]],
    ids=["codex", "undated", "records"],
)
def test_reading_from_any_line_gives_the_rest_of_a_whole_reading(records, encoding):
    whole = Reading("a.jsonl", jsonl(*records).encode(encoding))
    assert len(whole.passages) > 1
    for passage in whole.passages:
        rest = [each for each in whole.passages if each.offset >= passage.offset]
        assert resumed(whole.source, passage) == [*rest, whole.about]


def test_the_middle_of_a_long_log_is_not_read():
    content = jsonl(*rollout(300)).encode()
    whole, stream = Reading("a.jsonl", content), Metered(content)
    assert resumed(Source("a.jsonl", stream), whole.passages[-1]) == [whole.passages[-1], whole.about]
    assert (whole.passages[-1].turn.tool.name, whole.passages[-1].turn.project) == ("shell", "/srv/shop")
    assert stream.taken < len(content) / 4


def test_notes_cover_only_the_new_stretch():
    whole = Reading("a.jsonl", '{"a":1}\nbad\n{"a":2}\nworse\n{"a":')
    items = resumed(whole.source, whole.passages[1])
    assert [each.text for each in items if isinstance(each, Passage | Note)] == [
        "a: 2",
        "skipped 1 line of malformed JSON: line 4",
    ]


@pytest.mark.parametrize(
    ("name", "content", "offset"),
    [
        ("a.md", "one\ntwo\n", 4),
        ("a.jsonl", '{"a":1}\n{"a":2}\n', 5),
        ("a.jsonl", '{"a":1}\n{"a":2}\n', 500),
        ("a.jsonl", '{"a":1}\n{"a":2}\n', None),
        ("a.jsonl", '{"a":1}\n{"a":2}\n' + jsonl(*[{"role": "user", "content": "hi"}] * 3), 8),
    ],
)
def test_what_cannot_be_resumed_says_so(name, content, offset):
    with pytest.raises(CannotResume):
        next(registry.read_from(Source(name, io.BytesIO(content.encode())), Place({"lines": [2, 2]}, offset)))
