"""Outlook's `.msg` files."""

import re
import struct
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parseaddr
from io import BytesIO

import compressed_rtf
from olefile import OleFileIO
from oxmsg import Message
from oxmsg.attachment import Attachment as Attached
from oxmsg.storage import Storage

from connectors.base import Unreadable
from connectors.conversations.mail.message import INLINE_PICTURES, SEALED, Attachment, Body, Mail
from connectors.conversations.mail.mime import decode_as, parse_mail
from connectors.conversations.mail.outlook_rtf import read_rtf_body
from connectors.text.dates import parse_time

# The ids of properties, from MS-OXPROPS.
_CLASS = 0x001A
_SENDER_NAME = 0x0C1A
_DELIVERY_TIME = 0x0E06
_COMPRESSED_RTF = 0x1009
_MESSAGE_ID = 0x1035
_CONTENT_ID = 0x3712
_INTERNET_CODE_PAGE = 0x3FDE
_CODE_PAGE = 0x3FFD
_EMBEDDED_MESSAGE = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"
_ENTRIES = {
    "IPM.Appointment": "an appointment",
    "IPM.Schedule": "a meeting's invitation",
    "IPM.Contact": "a contact",
    "IPM.Task": "a task",
}
# For each code page of Windows but the Western one, those in which its languages travel.
_CODE_PAGES = {874: [], 932: [50220, 50221, 51932], 936: [54936], 949: [51949], 950: [], 1250: [28592], 1253: [28597]}
_CODE_PAGES |= {1251: [20866, 21866, 28595], 1254: [28599], 1255: [28598, 38598], 1256: [28596], 1257: [28594]}


def parse_outlook(data: bytes) -> Mail:
    try:
        with OleFileIO(BytesIO(data)) as compound_file:
            return _convert(Storage.from_ole(compound_file))
    except (OSError, ValueError, LookupError, struct.error):
        raise Unreadable("the Outlook message is damaged or cut short") from None


def _convert(storage: Storage) -> Mail:
    storage = _to_unicode(storage, _find_code_page(Message(storage)))
    message = Message(storage)
    properties = message.properties
    name, address = parseaddr(message.sender or "")
    name = properties.str_prop_value(_SENDER_NAME) or name
    time = message.sent_date or properties.date_prop_value(_DELIVERY_TIME)
    bodies, attachments, remarks = _read_bodies(message), [], []
    if entry := _ENTRIES.get(".".join((properties.str_prop_value(_CLASS) or "").split(".")[:2])):
        remarks.append(f"it is {entry}, of which only the subject, the text and the attachments are read")
    for folder in storage.iter_attachment_storages():
        attached = Attached(folder)
        kind, data = attached.mime_type or "", attached.file_bytes or b""
        if kind == "multipart/signed":  # the whole message is inside its signature's envelope
            signed = parse_mail(b"Subject: signed\r\n" + data)
            bodies, attachments = list(signed.bodies), list(signed.attachments)
        elif "pkcs7-mime" in kind:
            remarks.append(SEALED)
        elif kind.startswith("image/") and attached.properties.str_prop_value(_CONTENT_ID):
            remarks.append(INLINE_PICTURES)
        elif embedded := _find_embedded(folder):
            attachments.append(Attachment("message.eml", _write_mime(_convert(embedded))))
        else:
            attachments.append(Attachment(attached.file_name or "attachment", data))
    return Mail(
        properties.str_prop_value(_MESSAGE_ID) or "",
        message.subject,
        (name, address if "@" in address else ""),
        [(person.name, person.email_address if "@" in person.email_address else "") for person in message.recipients],
        parse_time(time.isoformat()) if time else None,
        bodies,
        attachments,
        remarks,
    )


def _find_code_page(message: Message) -> int:
    """An older message is in the code page of the Windows that saved it, which it may not name."""
    if stated := message.properties.int_prop_value(_CODE_PAGE):
        return stated
    sent_in = message.properties.int_prop_value(_INTERNET_CODE_PAGE)
    return next((page for page, others in _CODE_PAGES.items() if sent_in in (page, *others)), 1252)


def _to_unicode(storage: Storage, code_page: int) -> Storage:
    """oxmsg would take the strings of an older message for Western ones. A property's type opens its 16 bytes."""
    streams = []
    for stream in storage.streams:
        path, data = stream.path, stream.bytes_
        if stream.name == _PROPERTIES:
            entries = [data[start : start + 16] for start in range(len(data) % 16, len(data), 16)]
            data = data[: len(data) % 16] + b"".join(re.sub(rb"\A\x1e\0", b"\x1f\0", entry) for entry in entries)
        elif path.endswith("001E"):
            path, data = path.removesuffix("E") + "F", decode_as(data, f"cp{code_page}").encode("utf-16-le")
        streams.append(replace(stream, path=path, bytes_=data))
    # An attached message has its own code page.
    inner = [held if held.name == _EMBEDDED_MESSAGE else _to_unicode(held, code_page) for held in storage.storages]
    return replace(storage, streams=tuple(streams), storages=tuple(inner))


def _read_bodies(message: Message) -> list[Body]:
    """The richest form that can be read. Its plain text has lost tables and what was struck out."""
    with suppress(Exception):  # compressed_rtf raises nothing narrower
        if html := message.html_body:
            return [Body(html, is_html=True)]
        if packed := message.properties.binary_prop_value(_COMPRESSED_RTF):
            return [read_rtf_body(compressed_rtf.decompress(packed)) or Body(message.body or "")]
    return [Body(message.body or "")]


def _find_embedded(attachment: Storage) -> Storage | None:
    """An attached message. The header of its properties is 8 bytes shorter than that of a file's."""
    for storage in attachment.storages:
        if storage.name == _EMBEDDED_MESSAGE and any(stream.name == _PROPERTIES for stream in storage.streams):
            streams = (
                replace(stream, bytes_=bytes(8) + stream.bytes_) if stream.name == _PROPERTIES else stream
                for stream in storage.streams
            )
            return replace(storage, streams=tuple(streams))
    return None


def _write_mime(mail: Mail) -> bytes:
    """An attached message has no bytes of its own, so it is given some."""
    message = EmailMessage()
    people = [formataddr((" ".join(name.split()), address)) for name, address in (mail.sender, *mail.recipients)]
    message["Subject"] = " ".join(mail.subject.split())
    message["From"], message["To"] = people[0], ", ".join(people[1:])
    if mail.time:
        message["Date"] = format_datetime(mail.time)
    for body in mail.bodies:
        message.add_attachment(body.text, subtype="html" if body.is_html else "plain", disposition="inline")
    for attachment in mail.attachments:
        message.add_attachment(attachment.data, "application", "octet-stream", filename=attachment.name)
    return bytes(message)
