import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.episodes.segmenter import segment
from connectors.base import Passage, Role, Turn
from tests.episodes.logs import HERON, assistant, edit, embed, meeting, passages_of, run, session, user

ASK = user("Can you fix the rounding bug in invoice totals? See OPS-12.")
DONE = assistant("Fixed the rounding of invoice totals by using decimals.")


def episodes(*turns):
    return segment(session(*turns), embed)


def test_an_episode_says_what_was_asked_touched_and_achieved():
    [episode] = episodes(
        ASK,
        edit("/src/shop/totals.py"),
        run("pytest tests/test_totals.py", "1 failed", failed=True),
        edit("/src/shop/totals.py"),
        run("pytest tests/test_totals.py", "3 passed"),
        run('git commit -m "Round invoice totals half up"', "[main 1a2b3c4] Round invoice totals half up"),
        DONE,
    )
    assert (episode.title, episode.goal) == ("Round invoice totals half up", "Fix the rounding bug in invoice totals")
    assert (episode.status, episode.outcome) == ("completed", "Fixed the rounding of invoice totals by using decimals.")
    assert episode.phases == ("understand", "implement", "test", "revise", "conclude")
    assert (episode.files, episode.commits, episode.tickets) == (("/src/shop/totals.py",), ("1a2b3c4",), ("OPS-12",))
    assert episode.commands == ("pytest tests/test_totals.py", "git commit -m")


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ([run("npm test", "boom", failed=True), DONE], "partial"),
        ([run("go test ./... | tail", "--- FAIL: TestTotals"), DONE], "partial"),
        ([run("grep -r pytest .", "", failed=True), DONE], "completed"),
        ([assistant("The totals are right now, but the backfill is not done.")], "partial"),
        ([assistant("I cannot proceed without access to the ledger database.")], "blocked"),
        ([assistant("Let me look."), user("Never mind."), assistant("Okay.")], "abandoned"),
        ([assistant("Let me look."), run("ls")], "active"),
        ([], "active"),
        ([DONE, user("The backfill of old invoices is not done.")], "partial"),
        ([DONE, user("I merged the branch.")], "completed"),
        ([DONE, user("The backfill is not done. Can you run it?")], "active"),
        ([DONE, user("It crashes on an empty invoice.")], "active"),
        ([DONE, user("Great, thanks!")], "completed"),
    ],
)
def test_status_follows_what_happened(rest, status):
    assert [episode.status for episode in episodes(ASK, *rest)] == [status]


def test_work_that_was_left_for_something_else_is_abandoned():
    first, _ = episodes(ASK, run("ls"), user("Upgrade the mail library.", at="15:00"))
    assert first.status == "abandoned"


@pytest.mark.parametrize(
    ("message", "boundary"),
    [
        (user("The totals are off again.", at="11:00"), "time_gap"),
        (user("And the same here.", cwd="/src/shop-admin"), "new_project"),
        (user("Unrelated: it would be nice to have dark mode."), "new_goal"),
        (user("I'm handing this over to the payments team."), "handoff"),
        (user("Write a migration guide for the search cluster."), "new_request"),
        (user("Can you commit that?"), None),
        (user("Yes, do that", at="11:00"), None),
        (user("And the same here.", cwd="/src/shop/api"), None),
        (user("<system-reminder>Write a migration guide for search.</system-reminder>", at="11:00"), None),
        (assistant("Write a migration guide for the search cluster.", at="11:00"), None),
    ],
)
def test_an_episode_records_why_it_began(message, boundary):
    assert [episode.boundary for episode in episodes(ASK, DONE, message)] == ["start", *filter(None, [boundary])]


def test_a_meeting_splits_where_it_turns_to_a_new_topic():
    def talk(*points):
        return [line for point in points * 5 for line in (f"{point}", "C: Yeah.")]

    lease = talk(
        "A: The warehouse lease costs too much rent.", "C: The landlord wants a longer lease for the warehouse."
    )
    hiring = talk("B: The recruiter found candidates for the interviews.", "D: Each candidate has two interviews.")
    turn = ["C: That's all, thanks.", "A: Okay, let's move on to the next item on the agenda, hiring."]
    first, second = segment(meeting(*lease, *turn, *hiring), embed)
    assert (second.boundary, second.first) == ("new_goal", pytest.approx(len(lease) + 1, abs=2))
    assert "lease" in first.title
    assert "interviews" in second.title


@pytest.mark.parametrize(
    "passages",
    [session(user(HERON), assistant(HERON)), meeting(f"A: {HERON}", "B: I see.")],
    ids=["session", "meeting"],
)
def test_an_ordinary_sentence_gives_only_a_few_words(passages):
    [episode] = segment(passages, embed)
    described = f"{episode.title} {episode.goal} {episode.outcome}"
    assert 1 <= sum(word in described for word in ("heron", "stood", "quiet", "lake", "dawn")) <= 3


def test_quoted_text_stays_out_of_commands():
    [episode] = episodes(ASK, run(f'notify-send "{HERON}"'), run(f"tee notes <<END\n{HERON}\nEND"))
    assert episode.commands == ("notify-send", "tee notes")


def test_a_document_has_no_episodes():
    assert segment(passages_of("note.md", "Please fix the totals."), embed) == []


TEXTS = st.one_of(st.text(min_size=1), st.sampled_from(["Fix the " + "very long name " * 30, "Unrelated: why?", "```"]))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.tuples(st.sampled_from(Role), TEXTS), max_size=8))
def test_episodes_tile_any_log_and_have_short_titles(turns):
    passages = [Passage({"lines": [1, 1]}, text, turn=Turn(role, str(at))) for at, (role, text) in enumerate(turns)]
    found = segment(passages, embed)
    spoken = [at for at, (role, _) in enumerate(turns) if role in {Role.HUMAN, Role.ASSISTANT}]
    covered = [at for episode in found for at in range(episode.first, episode.last + 1)]
    assert covered == list(range(min(spoken, default=len(turns)), len(turns)))
    assert all(episode.first in spoken and 0 < len(episode.title) <= 80 for episode in found)
