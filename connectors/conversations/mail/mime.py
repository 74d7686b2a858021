"""Messages as the internet sends them: one in an `.eml` or Maildir file, and many in an mbox."""

import mimetypes
import re
from base64 import b64decode
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses
from itertools import takewhile
from typing import BinaryIO, cast

from connectors.base import Unreadable
from connectors.conversations.mail.message import INLINE_PICTURES, SEALED, Attachment, Body, Mail
from connectors.decoding import decode
from connectors.text.dates import parse_time

_LONGEST_LINE = 10_000
_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From \S.{0,300}\d:\d\d")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
# A server may pad the lines that it relays, and `email` then misses that one goes on in the next.
_PADDED_BREAK = re.compile(rb"=[ \t]{1,80}(?=\r?\n)")
_IS_QUOTED_PRINTABLE = re.compile(rb"quoted-printable", re.IGNORECASE)
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_SEALED_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime", "multipart/encrypted")
# Programs that name these write their Windows supersets, or anything at all.
_SUPERSETS = {"us-ascii": None, "iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}


def parse_message(data: bytes) -> Message:
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        data = decode(data).encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    data = _PADDED_BREAK.sub(b"=", data) if _IS_QUOTED_PRINTABLE.search(data) else data
    return message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())


def parse_mail(data: bytes) -> Mail:
    message = parse_message(data)
    if not any(name in message for name in ("from", "subject", "date", "to")):
        raise Unreadable("it is not a mail message, which starts with headers such as From and Subject")
    bodies, attachments, remarks = [], [], []
    for part in _shown_parts(message):
        kind = part.get_content_type()
        is_attached = part.get_content_disposition() == "attachment"
        if kind in _SEALED_TYPES:
            remarks.append(SEALED)
        elif kind in ("text/plain", "text/html") and not (is_attached or part.get_filename()):
            bodies.append(Body(read_part(part), is_html=kind == "text/html"))
        elif kind.startswith("image/") and "content-id" in part and not is_attached:
            remarks.append(INLINE_PICTURES)
        elif kind not in _SIGNATURES:
            attachments.append(_attach(part))
    if is_cut_short(message):
        remarks.append("it is cut short")
    return Mail(
        read_header(message, "message-id"),
        read_header(message, "subject"),
        next(iter(_addresses(message, "from")), ("", "")),
        [*_addresses(message, "to"), *_addresses(message, "cc")],
        parse_time(read_header(message, "date")),
        bodies,
        attachments,
        remarks,
    )


def is_cut_short(message: Message) -> bool:
    return any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)


def read_header(message: Message, name: str) -> str:
    return _decode_words(next(_raw_headers(message, name), ""))


def read_part(part: Message) -> str:
    text = decode_as(_read_payload(part), part.get_content_charset())
    if str(part.get_param("format")).lower() == "flowed":
        space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = _unwrap(text, space)
    return text


def find_messages(stream: BinaryIO) -> list[tuple[int, int]]:
    """Where each message of an mbox starts and ends. `mailbox` would do this, but only for a path."""
    starts, ends, position = [], [], stream.seek(0)
    for line in stream:
        if _SEPARATOR.match(line):
            ends.append(position)
            starts.append(position + len(line))
        position += len(line)
    if not starts:
        raise Unreadable("it is not an mbox, in which a line with `From`, a sender and a time starts each message")
    return list(zip(starts, [*ends[1:], position], strict=True))


def find_end(stream: BinaryIO, start: int) -> int:
    """Where the message of an mbox that begins at `start` ends."""
    stream.seek(start)
    return start + sum(map(len, takewhile(lambda line: not _SEPARATOR.match(line), stream)))


def unescape_message(data: bytes) -> bytes:
    return _ESCAPED_FROM.sub(rb"\1", data)


def _read_payload(part: Message) -> bytes:
    if coding := read_header(part, "content-transfer-encoding"):
        part.replace_header("content-transfer-encoding", coding)  # with a space after it, it would not be recognised
    return cast(bytes, part.get_payload(decode=True) or b"")


def _unwrap(text: str, space: str) -> str:
    """In flowed text, a line that ends in a space goes on in the next, if that is quoted as deeply."""
    lines: list[str] = []
    for line in text.replace("\r\n", "\n").split("\n"):
        words = line.lstrip(">")
        marks = line.removesuffix(words)
        is_open = bool(lines) and lines[-1].endswith(" ") and lines[-1].strip("> ") not in ("", "--")
        if is_open and words and len(lines[-1]) < _LONGEST_LINE and re.match(f"{marks}(?!>)", lines[-1]):
            lines[-1] = lines[-1][:-1] + space + words.removeprefix(" ")
        else:
            lines.append(line if marks else line.removeprefix(" "))
    return "\n".join(lines)


def _shown_parts(part: Message) -> Iterator[Message]:
    """Of alternatives, HTML is what a person sees."""
    if (
        part.get_content_maintype() != "multipart"
        or part.get_content_type() in _SEALED_TYPES
        or not part.is_multipart()
    ):
        yield part
        return
    children = [list(_shown_parts(child)) for child in cast(list[Message], part.get_payload())]
    if part.get_content_subtype() == "alternative":
        children = [max(children, key=_richness, default=[])]
    for parts in children:
        yield from parts


def _richness(parts: list[Message]) -> tuple[bool, bool]:
    kinds = {part.get_content_type() for part in parts if str(part.get_payload()).strip()}
    return "text/html" in kinds, "text/plain" in kinds


def _attach(part: Message) -> Attachment:
    name = _decode_words(part.get_filename() or "")
    if part.get_content_type() == "message/rfc822" and part.is_multipart():
        data = cast(Message, part.get_payload(0)).as_bytes()
        if (
            read_header(part, "content-transfer-encoding").lower() == "base64"
        ):  # against the standard, and so not undone
            with suppress(ValueError):
                data = b64decode(data)
        name = f"{name.removesuffix('.eml') or 'message'}.eml"
    else:
        data = _read_payload(part)
        name = name or f"attachment{mimetypes.guess_extension(part.get_content_type()) or ''}"
    return Attachment(name, data)


def _addresses(message: Message, name: str) -> list[tuple[str, str]]:
    pairs = getaddresses(list(_raw_headers(message, name)))
    return [(_decode_words(person), address) for person, address in pairs if person or address]


def _raw_headers(message: Message, name: str) -> Iterator[str]:
    for key, value in message.raw_items():
        if key.lower() == name:
            yield " ".join(decode_as(value.encode("utf-8", "surrogateescape"), "utf-8").split())


def _decode_words(header: str) -> str:
    try:
        words = decode_header(header)
    except HeaderParseError:
        return header
    return "".join(
        word if isinstance(word, str) else decode_as(word, charset or "raw-unicode-escape") for word, charset in words
    )


def decode_as(data: bytes, charset: str | None) -> str:
    """Mail often names a charset that is unknown, or that its text is not in."""
    if charset := _SUPERSETS.get(charset or "", charset):
        with suppress(LookupError, ValueError):
            return data.decode(charset)
    with suppress(Unreadable):
        return decode(data)
    return data.decode(errors="replace")
