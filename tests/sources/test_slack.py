import pytest

from connectors.sources import slack as module
from connectors.sources.errors import BadCredentials, Denied, Misconfigured, Missing
from tests.sources.mirror import Mirror, count_calls
from tests.sources.servers import Reply

MARCH = 1772355600
DAY = 86400


class Workspace:
    """Slack, two to a page, seen by a bot."""

    def __init__(self, fake):
        self.fake, self.messages = fake, []
        self.users = [person("ann"), person("bob"), person("cy", is_restricted=True), person("dee", team_id="T2")]
        self.channels = [{"id": "C1", "name": "pay", "is_private": False, "is_member": True}]
        self.members = ["ann"]
        identity = {"ok": True, "url": "https://oak.slack.com/", "team_id": "T1", "bot_id": "B1"}
        fake.routes |= {
            "/auth.test": identity,
            "/users.list": lambda call: page(call, "members", self.users),
            "/conversations.list": lambda call: page(call, "channels", self.channels),
            "/conversations.members": lambda call: page(call, "members", self.members),
            "/conversations.history": self.list_history,
            "/conversations.replies": self.list_replies,
        }

    def post(self, seconds, text, user="ann", **fields):
        self.messages.append({"type": "message", "ts": f"{seconds}.000100", "user": user, "text": text, **fields})
        return self.messages[-1]

    def reply(self, root, seconds, text, **fields):
        message = self.post(seconds, text, "bob", thread_ts=root["ts"], **fields)
        root |= {"thread_ts": root["ts"], "reply_count": root.get("reply_count", 0) + 1, "latest_reply": message["ts"]}
        return message

    def list_history(self, call):
        oldest, latest = float(call.query.get("oldest", 0)), float(call.query.get("latest", "inf"))
        shown = [one for one in self.messages if one.get("thread_ts", one["ts"]) == one["ts"] or "subtype" in one]
        return page(call, "messages", [one for one in shown[::-1] if oldest <= float(one["ts"]) <= latest])

    def list_replies(self, call):
        return page(call, "messages", [one for one in self.messages if one.get("thread_ts") == call.query["ts"]])


def person(name, **fields):
    profile = {"real_name": name.title(), "email": f"{name}@oak.test"}
    return {"id": name, "name": name, "team_id": "T1", "profile": profile, **fields}


def page(call, key, everything):
    start = int(call.query.get("cursor", 0))
    cursor = str(start + 2) if start + 2 < len(everything) else ""
    return {"ok": True, key: everything[start : start + 2], "response_metadata": {"next_cursor": cursor}}


@pytest.fixture
def slack(fake):
    return Workspace(fake)


@pytest.fixture
def mirror(fake):
    return Mirror("slack", fake.url)


def test_a_reply_has_its_speaker_time_thread_and_link(slack, mirror):
    root = slack.post(MARCH, "When are raises paid?")
    slack.reply(root, MARCH + 60, "In May, says <@ann>.", subtype="thread_broadcast")
    slack.post(MARCH + DAY, "<@bob> has joined the channel", subtype="channel_join")
    mirror.sync()
    entry, passage, link = mirror.find("In May, says @Ann.")
    assert list(mirror.entries.values()) == [entry]
    assert (passage.turn.speaker, int(passage.turn.time.timestamp())) == ("Bob", MARCH + 60)
    assert passage.heading == "Reply to: When are raises paid?"
    assert link == f"https://oak.slack.com/archives/C1/p{MARCH + 60}000100?thread_ts={MARCH}.000100"


def test_recent_replies_and_edits_follow_at_once_and_the_rest_with_a_sweep(slack, mirror):
    old, recent, edited = (
        slack.post(MARCH - 90 * DAY, "Old."),
        slack.post(MARCH - DAY, "Recent."),
        slack.post(MARCH, "A."),
    )
    mirror.sync()
    late, quick = slack.reply(old, MARCH + 1, "Late."), slack.reply(recent, MARCH + 2, "Quick.")
    edited["text"] = "B."
    mirror.sync()
    assert sorted(mirror.text().split()) == ["B.", "Old.", "Quick.", "Recent."]
    quick["text"] = "Slow."
    slack.messages.remove(edited)
    mirror.sync(thorough=True)
    assert sorted(mirror.text().split()) == ["Late.", "Old.", "Recent.", "Slow."]
    slack.messages.remove(late)
    with mirror.open() as source, pytest.raises(Missing):
        source.read(f"C1/thread/{old['ts']}")


def test_a_file_has_its_channels_readers_and_is_fetched_from_slack_alone(fake, slack, mirror):
    data = b"Band,Pay\nFour,9000\n"
    file = {"id": "F1", "name": "bands.csv", "mode": "hosted", "size": len(data), "permalink": "https://oak.test/F1"}
    file["url_private"] = "http://127.0.0.1:1/files-pri/T1-F1/bands.csv"
    message = slack.post(MARCH, "Here.", files=[file, file | {"id": "F2", "mode": "external"}])
    slack.channels[0]["is_private"] = True
    assert len(mirror.sync().entries) == 1

    fake.routes["/auth.test"] = Reply(fake.routes["/auth.test"], headers={"X-OAuth-Scopes": "users:read,files:read"})
    fake.routes["/files-pri/T1-F1/bands.csv"] = b"<html>Sign in to your workspace</html>"
    with pytest.raises(Denied, match="files:read"):
        mirror.sync()
    fake.routes["/files-pri/T1-F1/bands.csv"] = data
    mirror.sync()
    mirror.read_permissions()
    entry, _, _ = mirror.find("9000")
    assert (len(mirror.entries), entry.path, mirror.readers_of("9000")) == (2, "pay/bands.csv", {"ann"})

    slack.reply(message, MARCH + 1, "Thanks.")
    mirror.sync()
    assert mirror.find("9000")[0].id == entry.id
    message["files"] = [{"id": "F1", "mode": "tombstone"}]
    with mirror.open() as source, pytest.raises(Missing):
        source.read(mirror.entries[entry.id].address)


def test_a_reaction_changes_no_stamp_and_a_shared_message_is_left_out(slack, mirror):
    message = slack.post(MARCH, "Look.", attachments=[{"is_msg_unfurl": True, "text": "From a private channel."}])
    before = mirror.sync().entries
    message["reactions"] = [{"name": "eyes"}]
    assert mirror.sync().entries == before
    assert mirror.text() == "Look."


def test_a_sync_with_nothing_changed_does_not_grow_with_the_history(fake, slack, mirror):
    calls = []
    for weeks in (range(10, 11), range(11, 20)):
        for week in weeks:
            slack.reply(slack.post(MARCH - 7 * week * DAY, "Why?"), MARCH - 7 * week * DAY + 1, "Because.")
        slack.messages.sort(key=lambda message: message["ts"])
        if not calls:
            slack.reply(slack.post(MARCH, "How?"), MARCH + 1, "So.")
        mirror.sync(thorough=True)
        calls.append(count_calls(fake, mirror.sync))
    assert len(mirror.entries) == 11
    assert calls[0] == calls[1]


@pytest.mark.parametrize(
    ("is_private", "members", "readers"),
    [(False, ["ann"], {"ann", "bob"}), (False, ["cy", "dee"], {"ann", "bob", "cy", "dee"}), (True, ["bob"], {"bob"})],
)
def test_guests_and_outsiders_read_only_what_they_have_joined(slack, mirror, is_private, members, readers):
    slack.post(MARCH, "Raises.")
    slack.channels[0]["is_private"], slack.members = is_private, members
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readers_of("Raises.") == readers


def test_a_deactivated_account_or_an_unconfirmed_email_grants_nothing(slack, mirror):
    slack.post(MARCH, "Raises.")
    slack.users[0]["deleted"], slack.users[1]["is_email_confirmed"] = True, False
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readers_of("Raises.") == set()


@pytest.mark.parametrize(
    "failure",
    [{"ok": False, "error": "not_in_channel"}, Reply({}, 500), {"ok": True, "messages": [], "has_more": True}],
)
def test_a_channel_that_fails_retires_nothing_and_grants_nothing(fake, slack, mirror, failure):
    slack.post(MARCH, "Raises.")
    mirror.sync()
    fake.routes["/conversations.history"] = fake.routes["/conversations.members"] = failure
    [problem] = mirror.sync(thorough=True).failures.values()
    assert problem.startswith("#pay: ")
    mirror.read_permissions()
    assert mirror.readers_of("Raises.") == set()


def test_channels_that_are_not_read_yet_are_named(slack, mirror, monkeypatch):
    slack.post(MARCH, "Raises.")
    slack.channels.append({"id": "C2", "name": "ops", "is_private": False, "is_member": False})
    with monkeypatch.context() as patch:
        patch.setattr(module, "SWEEP_SECONDS", -1)
        uninvited, waiting = mirror.sync().problems
    assert (uninvited[:6], uninvited[-4:], waiting[-4:]) == ("invite", "#ops", "#pay")
    mirror.sync()
    assert mirror.text() == "Raises."


def test_a_channel_that_was_chosen_by_name_is_followed_through_a_rename(fake, slack):
    slack.post(MARCH, "Raises.")
    slack.channels.append({"id": "C2", "name": "ops", "is_private": False, "is_member": True})
    mirror = Mirror("slack", fake.url, only=("pay",))
    mirror.sync()
    slack.channels[0]["name"] = "wages"
    mirror.sync(thorough=True)
    assert [entry.path for entry in mirror.entries.values()] == ["wages/2026-03-01.json"]


def test_a_check_names_what_is_wrong(fake, slack):
    with Mirror("slack", fake.url, only=("#Pay", "paye")).open() as source:
        with pytest.raises(Misconfigured, match=r"no such channels: paye$"):
            source.check()
        fake.routes["/conversations.list"] = {"ok": False, "error": "missing_scope", "needed": "groups:read"}
        with pytest.raises(BadCredentials, match="groups:read"):
            source.check()
