import struct
from base64 import b64encode
from email.message import EmailMessage

import pytest
from oxmsg.storage import Storage, Stream

from brain.addresses import name_of
from connectors import registry
from connectors.base import Unreadable
from connectors.conversations.mail import outlook
from connectors.conversations.mail.outlook_rtf import read_rtf_body
from connectors.folders import walk
from connectors.office import COMPOUND_FILE
from tests.connectors.fake_secrets import PRIVATE_KEY, leaks_key
from tests.connectors.reading import read

OFFER = "We can offer a discount of 7% until the end of August."
REPLIES = {
    "marked": "Agreed.\n\nOn 3 May 2024, Ada wrote:\n> We can offer a discount of 7%\n> until the end of August.\n",
    "wrapped": f"Agreed.\n\nAm 03.05.2024 um 09:00 schrieb Ada <\nada@example.com>:\n\n> {OFFER}\n",
    "indented": f"Agreed.\n\nOn 3 May 2024 at 09:00, Ada <ada@example.com> wrote:\n\n\t{OFFER}\n",
    "below": f"On 3 May 2024, Ada wrote:\n> {OFFER}\n\nAgreed.\n",
    "outlook": f"Agreed.\n\n________\nFrom: Ada\nSent: 3 May 2024 09:00\nTo: Bo\nSubject: Renewal\n\n{OFFER}\n",
    "html": f"<p>Agreed.</p><div>On 3 May 2024, Ada wrote:</div><blockquote type=cite>{OFFER}</blockquote>",
}


def mail(text, sender="Bo <bo@example.com>", subject="Re: Renewal", **options):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "ops@example.com", subject
    message["Date"] = "Fri, 03 May 2024 11:00:00 +0200"
    message.set_content(text, subtype="html" if text.startswith("<") else "plain", **options)
    return message


def mbox(*messages):
    return b"".join(b"From - Fri May  3 09:00:00 2024\n" + bytes(message) + b"\n" for message in messages)


def test_a_message_is_its_senders_turn_and_its_attachments_have_their_own_readers():
    message = mail("Ceny v příloze.", "Šárka <sarka@example.com>", "Ceník", charset="iso-8859-2", cte="base64")
    message.add_attachment("Grade,Rate\nSenior,520\n", subtype="csv", filename="rates.csv")
    message.add_attachment(b"PK", "application", "octet-stream", filename="broken.docx")
    message.add_attachment(mail(OFFER))
    reading = read("a.eml", bytes(message))
    text, *_, row, forwarded = reading.passages
    assert (text.turn.speaker, text.turn.time.hour, reading.about.title) == ("Šárka", 9, "Ceník")
    assert text.text.startswith("Ceny v příloze.\n[file: rates.csv]")
    assert text.heading == "Ceník · from Šárka (sarka@example.com) to ops@example.com"
    assert (row.locator, row.text) == ({"file": "1/rates.csv", "rows": [2, 2]}, "Grade: Senior | Rate: 520")
    assert (forwarded.turn.speaker, forwarded.text) == ("Bo", OFFER)
    assert reading.notes[0].startswith("1/broken.docx: not read")


@pytest.mark.parametrize("style", REPLIES)
def test_a_quote_is_never_the_senders_and_is_kept_only_as_the_sole_copy(style):
    original, reply = mail(OFFER, "Ada <ada@example.com>", "Renewal"), mail(REPLIES[style])
    alone = dict(read("a.eml", bytes(reply)).said)
    assert alone["human"] == "Agreed."
    assert alone["harness"].endswith("until the end of August.")
    assert read("a.mbox", mbox(original, reply)).said == [("human", OFFER), ("human", "Agreed.")]
    assert read("a.mbox", mbox(reply, original)).texts == ["Agreed.", OFFER]


def test_answers_between_quotes_and_a_timetable_are_the_senders():
    text = "> Which day?\nMonday.\n> Which train?\nFrom: Leeds\nTo: York\nTime: 09:30\n"
    said = read("a.eml", bytes(mail(text))).said
    assert [text for role, text in said if role == "human"] == ["Monday.", "From: Leeds\nTo: York\nTime: 09:30"]


def test_flowed_text_is_joined_and_a_header_may_end_in_a_space():
    headers = (
        "From: a@example.com\nContent-Type: text/plain; format=flowed\nContent-Transfer-Encoding: quoted-printable \n"
    )
    assert read("a.eml", f"{headers}\nThe caf=C3=A9=20\nopens.\nAt nine.").texts == ["The café opens.\nAt nine."]


def test_a_quoted_key_is_masked():
    quoted = "".join(f"> {line}\n" for line in PRIVATE_KEY.splitlines())
    assert not leaks_key("\n".join(read("a.eml", bytes(mail(f"Thanks.\n{quoted}"))).texts))


def test_outlook_keeps_html_inside_rtf():
    head = rb"{\rtf1\ansicpg1252\fromhtml1{\fonttbl{\f1\fswiss\fcharset238 Arial;}}"
    body = rb"{\*\htmltag64 <p>}\htmlrtf {\f1 x\htmlrtf0 Plze\'f2\~\u8364?5}\htmlrtf0 \'a3}"
    assert read_rtf_body(head + body).text == "<p>Plzeň &#8364;5£"


def test_a_bad_message_fails_alone():
    reading = read("a.mbox", mbox(b"\x00\x01", mail("Hello.\n>From here on, all is well.")))
    assert (reading.passages[0].locator, reading.texts) == (
        {"messages": [2, 2]},
        ["Hello.\nFrom here on, all is well."],
    )
    assert reading.notes[0].startswith("message 1: not read")


@pytest.mark.parametrize(
    ("path", "is_mailbox"),
    [
        ("ImapMail/imap.example.org/Clients", True),
        ("Mail/Local%20Folders/Clients.sbd/2024", True),
        ("saved/Inbox", True),
        ("ImapMail/imap.example.org/Clients.msf", False),
        ("ImapMail/imap.example.org/Trash", False),
        ("Mail/templates/README", False),
    ],
)
def test_thunderbirds_mailboxes_are_known_by_their_place(path, is_mailbox):
    name = name_of(f"file:///home/ana/{path}")
    assert (registry.kind_of(name) == "conversation") == is_mailbox


def test_any_file_that_is_called_a_conversation_may_be_a_mailbox():
    assert read("Clients", mbox(mail(OFFER)), "conversation").texts == [OFFER]


def test_a_message_is_read_however_it_was_wrapped():
    headers = b"Subject: Fwd\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    wrapped = b"Subject: Hi\nContent-Transfer-Encoding: quoted-printable\n\n" + OFFER.replace("isc", "is=\nc").encode()
    forms = [headers + b64encode(bytes(mail(OFFER))), str(mail(OFFER)).encode("utf-16")]
    for content in (*forms, wrapped.replace(b"=\n", b"= \n"), wrapped.replace(b"\n", b"\r")):
        assert read("a.eml", content).texts[-1] == OFFER


def test_an_older_outlook_item_is_in_its_code_page_and_says_what_is_not_read():
    strings = {0x001A: "IPM.Task", 0x0037: "會議", 0x1000: "測試"}
    entries = [struct.pack("<HHIQ", 0x1E, id, 0, 0) for id in strings] + [struct.pack("<HHIQ", 3, 0x3FDE, 0, 950)]
    streams = [Stream(f"__substg1.0_{id:04X}001E", text.encode("cp950")) for id, text in strings.items()]
    found = outlook._convert(
        Storage("", (Stream("__properties_version1.0", bytes(32) + b"".join(entries)), *streams), ())
    )
    assert (found.subject, found.bodies[0].text) == ("會議", "測試")
    assert found.remarks[0].startswith("it is a task")


def test_a_maildir_gives_its_messages(tmp_path):
    names = [".Sent/cur/1714726800.M1P2.mx.example.pl:2,S", "cur/1714726800.77_1.mx,U=4:2,", "new/1714726801.V8I9M3.mx"]
    for name in [*names, "tmp/1714726802.M1P2.mx", ".Trash/cur/1714726803.M1P2.mx:2,", ".Trash/new/x", ".Sent/new/.x"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(bytes(mail(OFFER)))
    assert list(walk(tmp_path)) == [tmp_path / name for name in names]
    assert [read(path.name, path.read_bytes()).texts for path in walk(tmp_path)] == [[OFFER]] * 3
    assert registry.kind_of("1714726800.000100.mp3") is None


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.eml", b"Just some words.", "not a mail message"),
        ("a.mbox", b"Just some words.", "not an mbox"),
        ("a.msg", COMPOUND_FILE + bytes(2000), "Outlook message is damaged"),
    ],
    ids=["eml", "mbox", "msg"],
)
def test_bad_mail_names_its_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, content)
