import json

import pytest

from connectors.base import Unreadable
from connectors.conversations import json_file
from tests.connectors.reading import jsonl, read

TEAMS = """WEBVTT

NOTE unseen

id-1
00:00:01.000 --> 00:00:03.000
<v Host>We ship</v>

00:00:03.000 --> 00:00:05.000
<v Host>in <b>May</b>.</v>

00:01:05.000 --> 00:01:09.000
<v Guest>Note: R&amp;D agrees.</v>
<v Host>Good.</v>

00:01:xx --> 00:02
lost
"""
ZOOM = "WEBVTT\n\n1\n00:00:01.000 --> 00:00:03.000\nHost: Plan: ship.\n\n2\n00:04.000 --> 00:05.000\nGuest 2: Yes.\n"
DAY = [
    {"type": "message", "subtype": "channel_join", "ts": "1700000000.000100", "user": "U1", "text": "joined"},
    {"type": "message", "ts": "1700000001.000100", "user": "U2", "text": "<@U1> see <https://example.com/a|the plan>"},
    {"type": "message", "ts": "1700000002.1", "user": "U1", "text": "a &lt; b", "user_profile": {"real_name": "Host"}},
    {"type": "message", "ts": "1700000003.1", "bot_id": "B", "username": "ci", "attachments": [{"text": "Built"}]},
]


def node(parent, role, text, **extra):
    message = {"id": text, "author": {"role": role}, "content": {"parts": [text]}, "create_time": 1700000000.5}
    return {"parent": parent, "message": message | extra}


def export():
    forked = {
        "root": {"parent": None, "message": None},
        "s": node("root", "system", "unseen"),
        "q": node("s", "user", "Which database?"),
        "call": node("q", "assistant", "unseen", recipient="web"),
        "kept": node("call", "assistant", "PostgreSQL. \ue200cite\ue202turn0search1\ue201"),
        "dropped": node("q", "assistant", "unseen"),
    }
    looped = {"q": node("q", "user", "Où?")}
    chats = [("Storage", forked, "kept"), ("Travel", looped, None)]
    return json.dumps([{"title": t, "create_time": 1.0, "mapping": m, "current_node": c} for t, m, c in chats])


def spoken(reading):
    return [(each.turn.speaker, each.text) for each in reading.passages]


@pytest.mark.parametrize("saved", [str, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_cues_become_turns(saved):
    reading = read("a.vtt", saved(TEAMS))
    assert spoken(reading) == [("Host", "We ship in May."), ("Guest", "Note: R&D agrees."), ("Host", "Good.")]
    assert (reading.passages[1].locator, reading.passages[1].label) == ({"turns": [2, 2]}, "00:01:05")
    assert reading.notes == ["skipped 1 malformed cue"]
    assert spoken(read("a.vtt", saved(ZOOM))) == [("Host", "Plan: ship."), ("Guest 2", "Yes.")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_slack_day(encoding):
    reading = read("2023-11-14.json", json.dumps(DAY).encode(encoding))
    assert spoken(reading) == [("U2", "@Host see the plan (https://example.com/a)"), ("Host", "a < b"), ("ci", "Built")]
    assert [role for role, _ in reading.said] == ["human", "human", "harness"]
    assert (reading.passages[0].locator, reading.passages[0].turn.time.second) == ({"messages": [2, 2]}, 21)
    assert reading.about.kind == "conversation"


@pytest.mark.parametrize("streamed", [False, True])
def test_chatgpt_gives_the_active_branch_of_each_conversation(streamed, monkeypatch):
    if streamed:
        monkeypatch.setattr(json_file, "MAX_TEXT_BYTES", 0)
    reading = read("conversations.json", export())
    assert reading.said == [("human", "Which database?"), ("assistant", "PostgreSQL."), ("human", "Où?")]
    assert [each.turn.project for each in reading.passages] == ["Storage", "Storage", "Travel"]
    assert reading.about.time.year == 2023
    with pytest.raises(Unreadable, match="cut short"):
        read("conversations.json", export()[:-20])


def test_json_that_is_called_a_conversation_is_an_export_or_a_log():
    assert len(read("a.json", export(), "conversation").said) == 3
    assert read("a.json", jsonl({"role": "user", "content": "Hello"}), "conversation").said == [("human", "Hello")]


def test_other_subtitles_are_refused():
    with pytest.raises(Unreadable, match="not WebVTT"):
        read("a.vtt", "1\n00:00:01,000 --> 00:00:02,000\nHello\n")


def test_slack_threads_forwards_and_blocks():
    def message(second, text, **fields):
        return {"type": "message", "ts": f"170000000{second}.1", "user": "U1", "text": text, **fields}

    section = {"type": "section", "text": {"text": "Deploy failed"}, "fields": [{"text": "Stage: canary"}]}
    day = [
        message(0, "Ship on ~Monday~ Friday?", thread_ts="1700000000.1"),
        message(1, "FYI", attachments=[{"is_share": True, "author_name": "Guest", "text": "The audit moves."}]),
        message(2, "Yes.", thread_ts="1700000000.1"),
        message(3, "", bot_id="B", blocks=[section], attachments=[{"fields": [{"title": "Build", "value": 7}]}]),
        message(4, "Late.", thread_ts="1600000000.1", files=[{"name": "plan.pdf"}]),
    ]
    reading = read("2023-11-14.json", json.dumps(day))
    assert reading.said == [
        ("human", "Ship on ~~Monday~~ Friday?"),
        ("human", "Yes."),
        ("human", "FYI"),
        ("harness", "Forwarded from Guest: The audit moves."),
        ("harness", "Deploy failed\nStage: canary\nBuild: 7"),
        ("human", "Late.\n[file: plan.pdf]"),
    ]
    reply = reading.passages[1]
    assert (reply.locator, reply.heading) == ({"messages": [3, 3]}, "Reply to: Ship on ~~Monday~~ Friday?")
    assert reading.passages[-1].heading == "Reply in a thread of 2020-09-13 12:26 UTC"
    assert reading.notes == ["the export names 1 shared file, whose content is not in it"]


def test_chatgpt_is_recognised_whatever_the_order_of_its_keys():
    chat = {"mapping": {"q": node(None, "user", "Hello", padding="x" * 200_000)}, "create_time": 1.0, "title": "T"}
    assert read("conversations.json", json.dumps([chat])).said == [("human", "Hello")]
