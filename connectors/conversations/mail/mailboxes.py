"""Mail as a conversation. Each message is a turn, and its attachments follow it.

What a message quotes is never its sender's. It is left out if another message of its thread in the same file says it.
Otherwise this may be the only copy, so it is kept as the harness's: it can be found, and gives no memory.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial

from connectors.base import About, Connector, Conversation, Item, Note, Place, Role, Section, Source, Unreadable
from connectors.containers.members import Member, Members
from connectors.conversations.mail import mime
from connectors.conversations.mail.message import Mail, thread_of
from connectors.conversations.mail.outlook import parse_outlook
from connectors.conversations.mail.quotes import Stretch, read_body, split_quotes
from connectors.conversations.messages import Said, join_sections
from connectors.locators import Span, listed
from connectors.office import COMPOUND_FILE

MAX_MESSAGE_BYTES = 128 * 2**20
QUOTED = "quoted text"

_HEADER_BYTES = 2**16
_THREADS_KEPT = 256
_MESSAGES_COMPARED = 200
_RECIPIENTS_SHOWN = 8


class MailConnector(Connector):
    """A file of one message."""

    def read(self, source: Source) -> Iterator[Item]:
        mailbox, members = self.open(source), Members(source)
        remarks: defaultdict[str, list[int]] = defaultdict(list)
        first = None
        for number, (start, _) in mailbox.ranges.items():
            try:
                mail = mailbox.parse(number)
                stretches, unread = mailbox.split(mail)
            except Unreadable as error:
                if len(mailbox) == 1:
                    raise
                remarks[f"not read, since {error}"].append(number)
                continue
            first = first or mail
            for stretch, section in zip(stretches, _build_sections(mail, stretches, number), strict=True):
                if not mailbox.is_repeat(mail, stretch):
                    yield replace(section, offset=start)
            for member in _list_attachments(mail, number, members):
                yield from (replace(item, offset=start) for item in members.read(member))
            for remark in dict.fromkeys([*mail.remarks, *unread]):
                remarks[remark].append(number)
        yield from (Note(f"{listed('message', numbers)}: {remark}") for remark, numbers in remarks.items())
        yield from members.notes()
        title = first.subject if first and len(mailbox) == 1 else None
        yield About(title or None, first.time if first else None, "conversation", Conversation("mail"))

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Item]:
        mailbox, members = self.open(source, places), Members(source)
        wanted = {_number_at(place) for place in places}
        for number in sorted(wanted & mailbox.ranges.keys()):
            with suppress(Unreadable):
                mail = mailbox.parse(number)
                yield from _build_sections(mail, mailbox.split(mail)[0], number)
                for member in _list_attachments(mail, number, members):
                    yield from members.read(member, places)

    def open(self, source: Source, places: Sequence[Place] = ()) -> "_Mailbox":
        return _Mailbox(source, {1: (0, source.stream.seek(0, os.SEEK_END))}, is_escaped=False)


class MboxConnector(MailConnector):
    def open(self, source: Source, places: Sequence[Place] = ()) -> "_Mailbox":
        """With `places` whose offsets are known, only their messages are looked for."""
        if places and all(place.offset for place in places):
            starts = {_number_at(place): place.offset or 0 for place in places}
            ranges = {number: (start, mime.find_end(source.stream, start)) for number, start in starts.items()}
        else:
            ranges = dict(enumerate(mime.find_messages(source.stream), start=1))
        return _Mailbox(source, ranges, is_escaped=True)


class _Mailbox:
    """The messages at these ranges of bytes, numbered from 1 and parsed one at a time."""

    def __init__(self, source: Source, ranges: Mapping[int, tuple[int, int]], *, is_escaped: bool) -> None:
        self._source, self.ranges, self._is_escaped = source, ranges, is_escaped
        self._words_of = lru_cache(_THREADS_KEPT)(self._collect_words)

    def __len__(self) -> int:
        return len(self.ranges)

    def parse(self, number: int) -> Mail:
        start, end = self.ranges[number]
        if end - start > MAX_MESSAGE_BYTES:
            raise Unreadable(f"the message is larger than {MAX_MESSAGE_BYTES >> 20} MB")
        data = self._read(number, MAX_MESSAGE_BYTES)
        if data.startswith(COMPOUND_FILE):
            return parse_outlook(data)
        try:
            return mime.parse_mail(mime.unescape_message(data) if self._is_escaped else data)
        except RecursionError:
            raise Unreadable("the message's parts are nested too deeply") from None

    def split(self, mail: Mail) -> tuple[list[Stretch], list[str]]:
        """Its stretches, of which there is at least one, and what could not be read."""
        bodies = [read_body(body, include_hidden=self._source.include_hidden) for body in mail.bodies]
        stretches = split_quotes("\n\n".join(text for text, _ in bodies))
        files = "\n".join(f"[file: {attachment.name}]" for attachment in mail.attachments)
        if files and stretches and not stretches[0].is_quoted:
            stretches[0] = stretches[0]._replace(text=f"{stretches[0].text}\n{files}")
        elif files or not stretches:
            stretches.insert(0, Stretch(files or mail.subject or "(no text)", is_quoted=False, words=()))
        return stretches, [remark for _, remarks in bodies for remark in remarks]

    def is_repeat(self, mail: Mail, stretch: Stretch) -> bool:
        if not stretch.is_quoted or len(self) == 1:
            return False
        known = self._words_of(thread_of(mail.subject))
        new = [line for line in stretch.words if line and not any(f" {line} " in words for words in known)]
        if new and len(known) < 2 * _MESSAGES_COMPARED:
            known.append(_join_words([stretch]))
        return not new

    def _read(self, number: int, limit: int) -> bytes:
        start, end = self.ranges[number]
        self._source.stream.seek(start)
        return self._source.stream.read(min(end - start, limit))

    @cached_property
    def _threads(self) -> dict[str, list[int]]:
        threads = defaultdict(list)
        for number in self.ranges:
            head = self._read(number, _HEADER_BYTES).replace(b"\r\n", b"\n").partition(b"\n\n")[0]
            threads[thread_of(mime.read_header(mime.parse_message(head), "subject"))].append(number)
        return threads

    def _collect_words(self, thread: str) -> list[str]:
        """What each message of the thread says itself. An export may put a reply before what it answers."""
        known = []
        for number in self._threads.get(thread, [])[:_MESSAGES_COMPARED]:
            with suppress(Unreadable):
                stretches, _ = self.split(self.parse(number))
                known.append(_join_words([stretch for stretch in stretches if not stretch.is_quoted]))
        return known


def _join_words(stretches: Sequence[Stretch]) -> str:
    return f" {' '.join(line for stretch in stretches for line in stretch.words if line)} "


def _build_sections(mail: Mail, stretches: Sequence[Stretch], number: int) -> list[Section]:
    anchor, topic, caption = mail.id or str(mail.time), thread_of(mail.subject), _describe(mail)
    speeches = []
    for stretch in stretches:
        role, speaker = (Role.HARNESS, QUOTED) if stretch.is_quoted else (Role.HUMAN, mail.sender[0] or mail.sender[1])
        speeches.append(Said(anchor, stretch.text, role, speaker, mail.time, topic, caption=caption))
    return join_sections(speeches, "messages", number)


def _describe(mail: Mail) -> str:
    """The subject and the people, as a mail program shows them above the text."""
    recipients = ", ".join(map(_describe_person, mail.recipients[:_RECIPIENTS_SHOWN]))
    if (more := len(mail.recipients) - _RECIPIENTS_SHOWN) > 0:
        recipients += f" and {more} more"
    people = [f"from {_describe_person(mail.sender)}" * any(mail.sender), f"to {recipients}" * bool(recipients)]
    return " · ".join(filter(None, [mail.subject, " ".join(filter(None, people))]))


def _describe_person(person: tuple[str, str]) -> str:
    name, address = person
    return f"{name} ({address})" if name and address and address not in name else name or address


def _list_attachments(mail: Mail, number: int, members: Members) -> Iterator[Member]:
    for attachment in mail.attachments:
        name = members.name(f"{number}/{attachment.name.replace('/', '_')}")
        title = " > ".join(filter(None, [thread_of(mail.subject), attachment.name]))
        yield Member(name, title, len(attachment.data), partial(bytes, attachment.data))


def _number_at(place: Place) -> int:
    """Of its message, since a passage lies in only one. An attachment's name starts with that number."""
    span = Span.parse(place.locator)
    folder = (span.file or "").partition("/")[0]
    return int(folder) if folder.isdecimal() else span.first
