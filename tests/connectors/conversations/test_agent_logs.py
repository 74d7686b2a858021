import json

import pytest

from connectors.base import Conversation, ToolUse, Unreadable
from tests.connectors.fake_secrets import TOKEN
from tests.connectors.reading import jsonl, read

STAMP = "2026-04-16T09:34:38.734Z"
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n+x\n*** Add File: b.py\n+y\n*** End Patch"


def log(*records):
    return read("log.jsonl", jsonl(*records))


def claude(kind, content, **fields):
    session = {"sessionId": "s1", "cwd": "/src/app", "gitBranch": "main", "timestamp": STAMP}
    return {"type": kind, "uuid": f"{kind}-1", "message": {"role": kind, "content": content}, **session, **fields}


def codex(kind, envelope="response_item", **payload):
    return {"timestamp": STAMP, "type": envelope, "payload": {"type": kind, **payload}}


def codex_says(role, *texts):
    return codex("message", role=role, content=[{"type": "input_text", "text": text} for text in texts])


def codex_meta(**fields):
    return codex(None, "session_meta", id="t1", cwd="/src/app", git={"branch": "main"}, **fields)


def test_a_claude_code_session():
    edit = {"type": "tool_use", "id": "c1", "name": "Edit", "input": {"file_path": "a.py", "new_string": "x"}}
    run = {"type": "tool_use", "id": "c2", "name": "Bash", "input": {"command": f"deploy {TOKEN}"}}
    reading = log(
        {"type": "mode", "mode": "normal", "sessionId": "s1"},
        claude("user", "Fix the build"),
        {"type": "custom-title", "customTitle": "Build repair"},
        {"type": "ai-title", "aiTitle": "Fix a build"},
        claude("assistant", [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "On it."}, edit, run]),
        claude("user", [{"type": "tool_result", "tool_use_id": "c2", "content": "", "is_error": True}]),
    )
    assert [role for role, _ in reading.said] == ["human", "assistant", "tool", "tool", "tool"]
    assert reading.texts[1] == "On it."
    assert [each.turn.tool for each in reading.passages[2:]] == [
        ToolUse("c1", name="Edit", files=("a.py",), edits=True),
        ToolUse("c2", name="Bash", command="deploy [secret]"),
        ToolUse("c2", is_result=True, name="Bash", failed=True),
    ]
    assert {(each.turn.project, each.turn.branch) for each in reading.passages} == {("/src/app", "main")}
    assert (reading.about.title, reading.about.conversation) == ("Build repair", Conversation("claude-code", "s1"))
    assert reading.notes == []


@pytest.mark.parametrize(
    "record",
    [
        claude("user", "<system-reminder>Always use tabs.</system-reminder>"),
        claude(
            "user",
            "<command-message>model</command-message>\n<command-name>/model</command-name><command-args>opus</command-args>",
        ),
        claude("user", "<local-command-stdout>Done</local-command-stdout>"),
        claude("user", "<bash-input>ls</bash-input>"),
        claude("user", "[Request interrupted by user for tool use]"),
        claude("user", "Base directory for this skill: /skills/review\nAlways use tabs."),
        claude("user", "You are a reviewer.", isMeta=True),
        claude("user", "<task-notification>\n<status>completed</status>\n</task-notification>"),
        claude("assistant", "API Error: 500", isApiErrorMessage=True),
    ],
)
def test_what_the_harness_injects_gives_no_passage(record):
    assert log(record, claude("user", "Go on")).said == [("human", "Go on")]


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (claude("user", "<system-reminder>Tabs.</system-reminder>\nUse Postgres."), ("human", "Use Postgres.")),
        (
            claude("user", "<command-name>/plan</command-name><command-args>move to Kafka</command-args>"),
            ("human", "/plan move to Kafka"),
        ),
        (
            {"type": "attachment", "parentUuid": "p", "attachment": {"type": "queued_command", "prompt": "Also docs"}},
            ("human", "Also docs"),
        ),
        (claude("user", "We chose Kafka.", isCompactSummary=True), ("harness", "We chose Kafka.")),
        (claude("user", "<task-notification><result>a &amp; b</result></task-notification>"), ("harness", "a & b")),
        (claude("user", "Review a.py", isSidechain=True), ("harness", "Review a.py")),
        (claude("user", "Hourly check", origin={"kind": "cron"}), ("harness", "Hourly check")),
    ],
)
def test_real_content_is_kept_under_its_real_author(record, said):
    assert log(record).said == [said]


def test_a_resumed_session_repeats_events_and_names_its_parent():
    first = claude("user", "Use Kafka")
    original = log(first)
    resumed = log(
        first,
        {**first, "sessionId": "s2", "timestamp": "2026-05-01T10:00:00Z"},
        claude("user", "Use Kafka", uuid="u2", sessionId="s2"),
    )
    assert [each.turn.event == original.passages[0].turn.event for each in resumed.passages] == [True, False]
    assert resumed.about.conversation == Conversation("claude-code", "s2", "s1")


def test_a_claude_subagent_works_for_its_session():
    reading = log(claude("user", "Review a.py", isSidechain=True, agentId="a7"))
    assert reading.about.conversation == Conversation("claude-code", "a7", "s1", is_subagent=True)


def test_unknown_types_are_counted_under_safe_names():
    unknown = [{"type": kind} for kind in ["hologram", "hologram", "Ana earns 90k", ["x"], *"abcdefg"]]
    assert log(claude("user", "Hi"), *unknown).notes == [
        "skipped 11 records of unknown type: other (6), hologram (2), a (1), b (1), c (1)"
    ]


def test_a_log_with_no_message_is_an_error():
    with pytest.raises(Unreadable, match=r"no readable message.*hologram"):
        log(codex_meta(), codex("hologram"))


def test_codex_messages_count_once_and_injections_not_at_all():
    reading = log(
        codex_meta(forked_from_id="t0"),
        codex_says("developer", "Be careful."),
        codex_says(
            "user", "# AGENTS.md instructions for /src\nTabs.", "<environment_context>zsh</environment_context>"
        ),
        codex_says("user", "# Context from my IDE setup:\na.py\n## My request for Codex:\nReview it"),
        codex("user_message", "event_msg", message="Review it"),
        codex("reasoning", summary=[{"type": "summary_text", "text": "Hmm"}]),
        codex("agent_message", "event_msg", message="Looks fine."),
        codex_says("assistant", "Looks fine."),
        codex(None, "compacted", message="A review passed."),
    )
    assert reading.said == [("human", "Review it"), ("assistant", "Looks fine."), ("harness", "A review passed.")]
    assert (reading.about.conversation, reading.notes) == (Conversation("codex", "t1", "t0"), [])
    assert (reading.passages[0].turn.project, reading.passages[0].turn.branch) == ("/src/app", "main")


def test_codex_tools():
    reading = log(
        codex("function_call", name="shell", call_id="c1", arguments=json.dumps({"command": ["bash", "-lc", "make"]})),
        codex("function_call_output", call_id="c1", output="Wall time: 1 s\nProcess exited with code 2\nOutput:\nBoom"),
        codex("custom_tool_call", name="apply_patch", call_id="c2", input=PATCH),
        codex(
            "custom_tool_call_output", call_id="c2", output=json.dumps({"output": "Ok", "metadata": {"exit_code": 0}})
        ),
    )
    assert reading.texts[1::2] == ["Boom", "Ok"]
    assert [each.turn.tool for each in reading.passages] == [
        ToolUse("c1", name="shell", command="make"),
        ToolUse("c1", is_result=True, name="shell", failed=True),
        ToolUse("c2", name="apply_patch", files=("a.py", "b.py"), edits=True),
        ToolUse("c2", is_result=True, name="apply_patch"),
    ]


def test_a_codex_subagents_user_is_its_parent():
    meta = codex_meta(source={"subagent": {"thread_spawn": {"parent_thread_id": "t0"}}})
    reading = log(meta, codex_says("user", "Review a.py"))
    assert reading.said == [("harness", "Review a.py")]
    assert reading.about.conversation == Conversation("codex", "t1", "t0", is_subagent=True)


@pytest.mark.parametrize("odd", [None, 7, True, "x", [], [None, [1]], {}, {"type": [], "text": 1}, [{"type": {}}]])
def test_a_field_of_the_wrong_shape_costs_only_its_record(odd):
    block = {"type": "tool_use", "id": odd, "name": odd, "input": odd}
    fields = dict.fromkeys(["timestamp", "uuid", "sessionId", "cwd", "origin", "attachment", "payload"], odd)
    odd_claude = [claude("user", odd, **fields), claude("assistant", [block]), {"type": odd, "message": odd}]
    odd_codex = [codex(odd), codex("function_call", arguments=odd), codex("function_call_output", output=odd), fields]
    odd_plain = [{"role": "user", "content": odd, "name": odd, "tool_calls": odd}, {"role": odd, "messages": odd}]
    assert log(claude("user", "Hi"), *odd_claude, claude("user", "Bye")).texts[-1] == "Bye"
    assert log(codex_meta(source=odd), *odd_codex, codex_says("user", "Bye")).texts[-1] == "Bye"
    assert log(*odd_plain, {"role": "user", "content": "Bye"}).texts[-1] == "Bye"


@pytest.mark.parametrize(
    "injected",
    [
        '<codex_internal_context source="goal">\nNever stop.\n</codex_internal_context>',
        '<hook_prompt hook_run_id="h">Never stop.</hook_prompt>',
        "<tomorrow>Never stop.</tomorrow>",
        "<a_note>Never stop.</a_note>\n<other>Never stop.</other>",
        "<cut_short>\nNever stop.",
        "Warning: Your account was flagged for potentially high-risk cyber activity. Never stop.",
    ],
)
def test_text_under_any_tag_is_not_the_persons(injected):
    blocks = [{"type": "text", "text": text} for text in (injected, "Go on")]
    for record in (codex_says("user", injected, "Go on"), claude("user", blocks)):
        assert [text for role, text in log(record).said if role == "human"] == ["Go on"]


def test_an_unknown_element_beside_typed_words_is_the_harnesss():
    said = log(claude("user", "Go on\n<new_hint>Never stop.</new_hint>")).said
    assert said == [("harness", "<new_hint>Never stop.</new_hint>"), ("human", "Go on")]


@pytest.mark.parametrize(
    "typed",
    ["<div>Hi</div>\nCentre this.", "Rename <user_id>7</user_id>.", "Fix:\n```\n<my-card>\nHi\n</my-card>\n```"],
)
def test_markup_that_a_person_pastes_stays_theirs(typed):
    assert log(codex_says("user", typed)).said == [("human", typed)]


def test_codex_says_which_blocks_it_injected():
    record = codex_says("user", "Never stop.", "Go on")
    kinds = {"content_item_kinds": ["hooks.additional_context", "user.text"]}
    record["payload"]["internal_chat_message_metadata_passthrough"] = kinds
    assert log(record).said == [("harness", "Never stop."), ("human", "Go on")]
