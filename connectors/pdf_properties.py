"""What a PDF says about itself: its title, its date, and how it is locked."""

import logging
import re
from contextlib import suppress
from datetime import datetime

from pypdf import DocumentInformation, PdfReader

from connectors.base import About, Source
from connectors.cleaning import one_line
from connectors.dates import parse_time

# pypdf's complaints quote the file's bytes, which must not reach a log.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

_NO_TITLE = re.compile(
    r"""\W*(?:untitled|unknown|none|no\ title|title|anonymous|(?:new\ |word\ |pdf\ )?document|presentation|slide
        |book|sheet|layout|print\w*|scan\w*|powerpoint\ presentation|untitled\ \w+)[\W\d]*
    |microsoft\ (?:office\ )?\w+\ -\ .*
    |.*\.(?:docx?|xlsx?|pptx?|pdf|indd|qx[dp]|rtf|txt|tex|dvi|e?ps|html?|od[tps]|ai|psd|png|jpe?g|tiff?|md)
    |\S*[\d_/\\]\S*
    |(?=.*\d)(?-i:[^a-z]{1,24})
    |.*\d{4}(?:-\d\d){4}""",
    re.IGNORECASE | re.VERBOSE,
)


def about(source: Source) -> About:
    """Metadata is a nicety: a file whose pages can be read is not refused for it."""
    with suppress(Exception):
        if properties := PdfReader(source.stream).metadata:
            return About(_title(properties), _time(properties))
    return About()


def why_unopened(source: Source, *, wants_password: bool) -> str:
    source.stream.seek(0)
    if b"%PDF-" not in source.stream.read(1024):
        return "it is not a PDF, despite its name"
    if wants_password:
        return "the PDF needs a password; save a copy without one"
    try:
        is_locked = PdfReader(source.stream).is_encrypted
    except Exception as error:
        is_locked = isinstance(error, NotImplementedError)
    return (
        "the PDF is locked with a certificate or rights management" if is_locked else "the PDF is damaged or incomplete"
    )


def _title(properties: DocumentInformation) -> str | None:
    title = one_line(str(properties.title)) if isinstance(properties.title, str) else ""
    return title if any(map(str.isalpha, title)) and not _NO_TITLE.fullmatch(title) else None


def _time(properties: DocumentInformation) -> datetime | None:
    with suppress(ValueError, TypeError):
        if stated := properties.creation_date or properties.modification_date:
            return parse_time(stated.isoformat())
    return None
