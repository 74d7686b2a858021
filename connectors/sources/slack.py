"""Slack's channels. An item is a thread, or the other messages of one day in UTC, written as a Slack export has them.

Slack reports no edits or deletions, and its history leaves out replies. So a stamp is a digest of the whole item. A
listing reads the recent history of each channel, and the threads that have a new reply. A *sweep* reads all of both.

A file that was uploaded to a channel is an item too, if the token may read files.
"""

import json
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cached_property
from threading import Lock
from urllib.parse import urlsplit

from cachetools import TTLCache

from connectors.base import Unreadable
from connectors.conversations.slack import is_notice
from connectors.locators import Locator, Span
from connectors.sources.base import Content, Entry, Listing
from connectors.sources.client import BAD_TOKEN, Client, Json, Params, Reply, escape
from connectors.sources.errors import BadCredentials, Denied, Limited, Missing, Unreachable
from connectors.sources.permissions import Account, Permissions, Readers, account, group
from connectors.sources.service import (
    GONE,
    Service,
    defer,
    expect_shapes,
    fail_as_whole,
    group_addresses,
    is_worth_reading,
    keep_on_failure,
    make_file_path,
    make_path,
    make_stamp,
    try_readers,
)

DAY = 86400
RECENT_DAYS = 30
SWEEP_SECONDS = 600
"""After this long, a listing leaves the channels that it has not swept to the next one."""
FULL_MEMBERS = "full members"
FILE_HOSTS = {"slack.com": "files.slack.com"}

_MENTION = re.compile(r"<@(\w+)>")
_MESSAGE_FIELDS = ("ts", "user", "subtype", "bot_id", "username", "blocks")
_FILE_FIELDS = ("name", "title", "plain_text", "preview")
_TOKEN_ERRORS = ("not_authed", "invalid_auth", "account_inactive", "token_revoked", "token_expired")
_OUTAGES = ("fatal_error", "internal_error", "service_unavailable", "request_timeout", "team_added_to_org")

# Shared by requests, each of which would otherwise spend a call on every speaker.
_names: TTLCache[tuple[str, str], str] = TTLCache(200_000, ttl=600)
_names_lock = Lock()


class SlackClient(Client):
    def check(self, reply: Reply) -> None:
        """Slack gives its failures with status 200."""
        super().check(reply)
        if reply.json["ok"]:
            return
        error = str(reply.json.get("error"))
        if error in _TOKEN_ERRORS:
            raise BadCredentials(BAD_TOKEN)
        if error == "missing_scope":
            needed = ", ".join(re.findall(r"\b[a-z]+:[a-z.]+", str(reply.json.get("needed")))) or "the docs list"
            raise BadCredentials(f"the token lacks a scope; add to the app those that Slack needs: {needed}")
        if error == "ratelimited":
            raise Limited("Slack limits calls; it will take more in a minute")
        if error in _OUTAGES:
            raise Unreachable("Slack is failing; it will be tried again")
        if error == "not_in_channel":
            raise Denied("the app is not in the channel; invite it")
        if error.endswith("_not_found"):
            raise Missing("Slack no longer has it, or hides it from the token")
        raise Unreadable(f"Slack refuses the call ({error if re.fullmatch('[a-z_]{1,40}', error) else 'no reason'})")


class SlackSource(Service):
    """An address is `CHANNEL/day/SECONDS` or `CHANNEL/thread/TS`, and is also the id. A file's has `/FILE` after it."""

    default_url = "https://slack.com/api"
    narrowed_by = "channels"
    stamp_seconds = 120
    client_class = SlackClient

    @fail_as_whole()
    def check(self) -> None:
        self.require_narrowing(self._list_channels(), _name_channel)
        self.client.get("users.list", {"limit": 1})

    @fail_as_whole()
    def list_entries(self, cursor: str | None = None, *, thorough: bool = False) -> Listing:
        """For each channel, the cursor has the time of its newest message and that of its last sweep."""
        before = json.loads(cursor or "{}")
        identity = self._identity.json
        channels = self.narrow(self._list_channels(), _name_channel, before)
        self._list_users()
        listing, after, started = Listing(is_complete=True), {}, time.time()
        uninvited, waiting = [], []
        for channel in sorted(channels, key=lambda channel: before.get(channel["id"], {}).get("swept", 0)):
            prefix, name, mark = f"{channel['id']}/", f"#{channel['name']}", before.get(channel["id"], {})
            sweeps = (thorough or not mark) and time.time() - started < SWEEP_SECONDS
            is_outside = "bot_id" in identity and not channel.get("is_member")
            after[channel["id"]] = mark
            if is_outside or not sweeps:
                listing.partial += (prefix,)
            if is_outside:
                uninvited.append(name)
            elif not (sweeps or mark):
                waiting.append(name)
            else:
                with keep_on_failure(listing, prefix, name):
                    newest = self._list_channel(listing, identity["url"], channel, None if sweeps else mark["newest"])
                    after[channel["id"]] = {"newest": newest, "swept": started if sweeps else mark["swept"]}
        if uninvited:
            listing.problems.append(f"invite the app to these channels to have them read: {', '.join(uninvited)}")
        if waiting:
            listing.problems.append(f"the next sync goes on with these channels: {', '.join(waiting)}")
        listing.cursor = json.dumps(after)
        return listing

    @expect_shapes()
    def read(self, address: str) -> Content:
        """A file is looked for in its messages, since it has their readers only while it is there."""
        channel, kind, key, *file_id = address.split("/")
        messages = self._read_thread(channel, key) if kind == "thread" else self._read_day(channel, int(key))
        if not file_id:
            return self._write(messages)
        for _, file in _list_files(messages):
            if [file["id"]] == file_id:
                return Content(defer(self._download, file), _stamp_file(file))
        raise Missing("the channel no longer has this file")

    def read_stamp(self, address: str) -> str:
        """It costs less than the item only for a file."""
        return self.read(address).stamp

    @fail_as_whole()
    def read_permissions(self, addresses: Collection[str]) -> Permissions:
        team = self._identity.json["team_id"]
        people = [user for user in self._list_users() if not (user.get("deleted") or user.get("is_bot"))]
        channels = {channel["id"]: channel for channel in self._list_channels()}
        readers: dict[str, Readers] = {}
        members = {FULL_MEMBERS: frozenset(user["id"] for user in people if _is_full_member(user, team))}
        guests = {user["id"] for user in people} - members[FULL_MEMBERS]

        def read_readers(channel: Json) -> Readers:
            joined = self._list("conversations.members", "members", {"channel": channel["id"]})
            if channel["is_private"] is False:
                invited = guests.intersection(joined) if guests else ()  # without guests, no call is made
                return Readers.any_of([group(FULL_MEMBERS), *map(account, invited)])
            members[channel["id"]] = frozenset(joined)
            return Readers.any_of([group(channel["id"])])

        for channel_id, items in group_addresses(addresses).items():
            channel = channels.get(channel_id)
            found = try_readers(read_readers, f"the members of #{channel['name']}", channel) if channel else GONE
            readers |= dict.fromkeys(items, found)
        accounts = [Account(user["id"], user["name"], _read_email(user)) for user in people]
        has_emails = any(known.email for known in accounts)
        problems = [] if has_emails else ["Slack shows no emails; give the app the scope users:read.email"]
        return Permissions(readers, accounts, members, problems)

    @classmethod
    def link_to(cls, url: str, locator: Locator, anchors: Sequence[str] = ()) -> str:
        number = Span.parse(locator).first
        return f"{url.rpartition('/')[0]}/{anchors[number - 1]}" if number <= len(anchors) else url

    def _list_channel(self, listing: Listing, site: str, channel: Json, known: str | None) -> str:
        """Add what may have changed since the message `known`, or everything. Returns the newest message's time."""
        since = float(known or 0)
        window = {"oldest": f"{_find_day(since) - RECENT_DAYS * DAY}.000000", "inclusive": "true"} if since else {}
        history = self._read_history(channel["id"], window)
        days: dict[int, list[Json]] = defaultdict(list)
        for message in history:
            days[_find_day(message["ts"])] += [message] if _stands_alone(message) else []
            if message.get("reply_count") and float(message.get("latest_reply", "inf")) > since:
                address = f"{channel['id']}/thread/{message['ts']}"
                with keep_on_failure(listing, address, f"a thread in #{channel['name']}"), suppress(Missing):
                    self._add(listing, address, site, channel, self._read_thread(channel["id"], message["ts"]))
        for day, messages in days.items():
            address = f"{channel['id']}/day/{day}"
            if messages:
                with keep_on_failure(listing, address, f"a day in #{channel['name']}"):
                    self._add(listing, address, site, channel, messages)
            else:
                listing.deleted.add(address)  # its only messages have become threads
        times = [message.get("latest_reply") or message["ts"] for message in history]
        return max([known or "0", *times], key=float)

    def _add(self, listing: Listing, address: str, site: str, channel: Json, messages: Sequence[Json]) -> None:
        listing.add(self._describe(address, site, channel, messages))
        if "files:read" not in self._identity.headers.get("X-OAuth-Scopes", ""):
            return
        for message, file in _list_files(messages):
            entry = Entry(
                id=f"{channel['id']}/file/{file['id']}",
                address=f"{address}/{file['id']}",
                path=make_file_path(channel["name"], file["name"]),
                stamp=_stamp_file(file),
                url=file.get("permalink"),
                author=self._find_name(message["user"]) if "user" in message else None,
                created=datetime.fromtimestamp(float(message["ts"]), UTC),
            )
            listing.add(entry)

    def _describe(self, address: str, site: str, channel: Json, messages: Sequence[Json]) -> Entry:
        content, first = self._write(messages), messages[0]
        began, ended = (datetime.fromtimestamp(float(message["ts"]), UTC) for message in (first, messages[-1]))
        name = f"{began:%Y-%m-%d} thread {began:%H.%M.%S}" if "/thread/" in address else f"{began:%Y-%m-%d}"
        return Entry(
            id=address,
            address=address,
            path=make_path(channel["name"], name, suffix=".json"),
            stamp=content.stamp,
            url=f"{site.rstrip('/')}/archives/{escape(channel['id'])}/{content.anchors[0]}",
            title=f"#{channel['name']}, {name}",
            author=self._find_name(first["user"]) if "user" in first else first.get("username"),
            created=began,
            modified=ended,
            kind="conversation",
        )

    def _write(self, messages: Sequence[Json]) -> Content:
        if not messages:
            raise Missing("Slack no longer has these messages")
        thread = messages[0]["ts"] if messages[0].get("reply_count") else None
        records = [self._keep_what_is_said(message) | {"thread_ts": thread} for message in messages]
        anchors = [f"p{message['ts'].replace('.', '')}" for message in messages]
        if thread:
            anchors[1:] = [f"{anchor}?thread_ts={thread}" for anchor in anchors[1:]]
        return Content(json.dumps(records, sort_keys=True).encode(), make_stamp(records), tuple(anchors))

    def _keep_what_is_said(self, message: Json) -> dict[str, Json]:
        """Reactions, counts and signed links change by themselves. A message that is shown here has its own readers."""
        record = {"type": "message"} | {field: message[field] for field in _MESSAGE_FIELDS if field in message}
        record["text"] = _MENTION.sub(self._name_mention, message.get("text") or "")
        record["attachments"] = [card for card in message.get("attachments", []) if not card.get("is_msg_unfurl")]
        record["files"] = [{field: file.get(field) for field in _FILE_FIELDS} for file in message.get("files", [])]
        name = self._find_name(message["user"]) if "user" in message else message.get("bot_profile", {}).get("name")
        return record | {"user_profile": {"real_name": name}}

    def _name_mention(self, mention: re.Match[str]) -> str:
        return f"<@{mention[1]}|{re.sub('[<>]', '', self._find_name(mention[1]))}>"

    def _find_name(self, user_id: str) -> str:
        with _names_lock:
            name = _names.get((self.url, user_id))
        if name is not None:
            return name
        try:
            return self._remember_name(self.client.get("users.info", {"user": user_id})["user"])
        except Unreachable:
            raise
        except Unreadable:  # someone of another organisation, or who has been erased
            return self._remember_name({"id": user_id})

    def _remember_name(self, user: Json) -> str:
        name = str(user.get("profile", {}).get("real_name") or user.get("name") or user["id"])
        with _names_lock:
            _names[self.url, user["id"]] = name
        return name

    def _read_history(self, channel: str, window: Params) -> list[Json]:
        return _put_in_order(self._list("conversations.history", "messages", {"channel": channel, **window}))

    def _read_day(self, channel: str, day: int) -> list[Json]:
        window = {"oldest": f"{day}.000000", "latest": f"{day + DAY - 1}.999999", "inclusive": "true"}
        return list(filter(_stands_alone, self._read_history(channel, window)))

    def _download(self, file: Json) -> bytes:
        """Of its link, only the path is used. Slack serves its sign-in page in place of a file that it refuses."""
        base = self.client.base
        host = base.copy_with(host=FILE_HOSTS.get(base.host, base.host), path="/")
        with closing(Client(str(host), self.config, self.deadline)) as client:
            data = client.send(urlsplit(file["url_private"]).path.lstrip("/")).data
        if len(data) != file["size"] and b"<html" in data[:1000]:
            raise Denied("Slack does not give the file; check that the app has the scope files:read")
        return data

    @cached_property
    def _identity(self) -> Reply:
        return self.client.send("auth.test")

    def _read_thread(self, channel: str, root: str) -> list[Json]:
        messages = _put_in_order(self._list("conversations.replies", "messages", {"channel": channel, "ts": root}))
        if len(messages) < 2:
            raise Missing("the thread has no replies left")
        return messages

    def _list_channels(self) -> list[Json]:
        return list(self._list("conversations.list", "channels", {"types": "public_channel,private_channel"}))

    def _list_users(self) -> list[Json]:
        users = list(self._list("users.list", "members", {}))
        for user in users:
            self._remember_name(user)
        return users

    def _list(self, method: str, key: str, params: Params) -> Iterator[Json]:
        return self.client.list_all(method, {"limit": 999, **params}, key, _find_next)


def _find_next(reply: Reply) -> Params | None:
    cursor = reply.json.get("response_metadata", {}).get("next_cursor")
    if not cursor and reply.json.get("has_more"):
        raise Unreadable("Slack cut its list short")
    return {"cursor": cursor} if cursor else None


def _put_in_order(messages: Iterator[Json]) -> list[Json]:
    """Every page of a thread repeats its first message."""
    return sorted({message["ts"]: message for message in messages}.values(), key=lambda message: float(message["ts"]))


def _find_day(seconds: str | float) -> int:
    return int(float(seconds)) // DAY * DAY


def _stands_alone(message: Json) -> bool:
    """A reply that was also sent to the channel belongs to its thread."""
    is_reply = message.get("thread_ts", message["ts"]) != message["ts"]
    return not (is_reply or message.get("reply_count") or is_notice(message))


def _list_files(messages: Sequence[Json]) -> Iterator[tuple[Json, Json]]:
    """Each with its message. A canvas, or a file that is kept elsewhere, has readers of its own."""
    for message in messages:
        for file in message.get("files", []):
            if file.get("mode") in ("hosted", "snippet") and is_worth_reading(file["name"], file.get("mimetype")):
                yield message, file


def _stamp_file(file: Json) -> str:
    """Only a snippet can be edited, and that has a preview."""
    return make_stamp(file["id"], file["size"], file.get("updated"), file.get("preview"))


def _name_channel(channel: Json) -> list[str]:
    return [channel["id"], channel["name"], f"#{channel['name']}"]


def _is_full_member(user: Json, team: str) -> bool:
    """Guests, and people of other organisations, read only the public channels that they have joined."""
    teams = [user.get("team_id"), *user.get("enterprise_user", {}).get("teams", [])]
    return team in teams and not any(map(user.get, ("is_restricted", "is_ultra_restricted", "is_stranger")))


def _read_email(user: Json) -> str | None:
    email = user.get("profile", {}).get("email")
    return email.lower() if email and user.get("is_email_confirmed", True) else None
