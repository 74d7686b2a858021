"""Which connectors exist, and which one reads a file.

A suffix names the connector. A `kind` that this connector cannot produce picks another, but only among those that read
plain text: a PDF is a PDF whatever the user calls it. Built-in connectors are listed here with their suffixes and
kinds, so asking about a name loads no parser. A plug-in states its own, and never takes over a built-in suffix.
"""

import logging
import pkgutil
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec

from connectors.base import Connector

ENTRY_POINT = "company_brain.connectors"
SHARED_VERSION = 2
"""The version of what all readers share, such as masking and cutting.

Raising it has all stored text masked afresh, and every file read again.
"""

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Format:
    """Raise `version` when a file of this format would give other passages than before."""

    target: str
    suffixes: tuple[str, ...]
    kinds: tuple[str, ...]
    version: int = 1

    @property
    def reader(self) -> str:
        """What is stored with a file, to tell later whether it would now be read differently."""
        return f"{self.target.rpartition(':')[2]} {SHARED_VERSION}.{self.version}"

    @property
    def is_text(self) -> bool:
        return self in (*_PLAIN_TEXT, LOG, RECORDS, JSON_CHAT)

    def connector(self) -> Connector:
        connector: Connector = pkgutil.resolve_name(self.target)()
        return connector


OCR_EXTRA = "OCR needs the extra `company-brain[ocr]`"
CODE_SUFFIXES = (
    *(".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".scala", ".swift"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".rb", ".php", ".lua", ".pl", ".r", ".dart", ".ex", ".exs"),
    *(".sh", ".bash", ".zsh", ".ps1"),
)
_DATA_SUFFIXES = (
    *(".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".xml", ".sql", ".tf", ".proto", ".graphql"),
    *(".css", ".scss", ".vue", ".svelte"),
)
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
_TABLES = ("worksheet", "structured_data")

WORKBOOK = Format("connectors.tables.xlsx:WorkbookConnector", (".xlsx", ".xlsm", ".xltx", ".xltm"), _TABLES, version=4)
LEGACY_WORKBOOK = Format(
    "connectors.tables.legacy_workbook:LegacyWorkbookConnector", (".xls", ".xlsb", ".ods"), _TABLES, version=4
)
DELIMITED = Format("connectors.tables.delimited:DelimitedConnector", (".csv", ".tsv"), _TABLES, version=5)
PDF = Format("connectors.documents.pdf.connector:PdfConnector", (".pdf",), ("document",), version=4)
JSONL = Format(
    "connectors.conversations.jsonl:JsonlConnector",
    (".jsonl", ".ndjson"),
    ("conversation", "structured_data"),
    version=2,
)
LOG = Format("connectors.conversations.jsonl:LogConnector", (), ("conversation",), version=3)
RECORDS = Format("connectors.conversations.jsonl:RecordsConnector", (), ("structured_data",))
MARKDOWN = Format(
    "connectors.documents.markdown:MarkdownConnector", (".md", ".markdown", ".mdx", ".mdown"), ("document",), version=3
)
TEXT = Format(
    "connectors.documents.plain_text:TextConnector", (".txt", ".text", ".rst", ".adoc"), ("document",), version=2
)
WORD = Format("connectors.documents.word:WordConnector", (".docx",), ("document",), version=3)
SLIDES = Format("connectors.documents.slides:SlidesConnector", (".pptx", ".pptm"), ("document",), version=3)
WEB_PAGE = Format(
    "connectors.documents.web_page:WebPageConnector", (".html", ".htm", ".xhtml"), ("document",), version=3
)
SOURCE_CODE = Format(
    "connectors.documents.source_code:SourceCodeConnector", (*CODE_SUFFIXES, *_DATA_SUFFIXES), ("document",), version=2
)
JSON = Format("connectors.conversations.json_file:JsonConnector", (".json",), ("document",), version=3)
JSON_CHAT = Format("connectors.conversations.json_file:JsonChatConnector", (), ("conversation",), version=3)
WEBVTT = Format("connectors.conversations.webvtt:WebVttConnector", (".vtt",), ("conversation",), version=2)
PICTURE = Format("connectors.documents.picture:PictureConnector", _PICTURE_SUFFIXES, ("document",), version=2)
COMPRESSED_LOG = Format("connectors.conversations.compressed:CompressedLogConnector", (".jsonl.zst",), JSONL.kinds)
MAIL = Format("connectors.conversations.mail.mailboxes:MailConnector", (".eml", ".msg"), ("conversation",), version=2)
MBOX = Format("connectors.conversations.mail.mailboxes:MboxConnector", (".mbox",), ("conversation",), version=2)
OPENCODE = Format("connectors.conversations.opencode_store:OpenCodeConnector", (), ("conversation",))
NOTEBOOK = Format("connectors.documents.notebook:NotebookConnector", (".ipynb",), ("document",), version=2)
ARCHIVE = Format("connectors.containers.archive:ArchiveConnector", (".zip",), ("document",), version=2)
OPEN_DOCUMENT = Format(
    "connectors.documents.rich_text.open_document:OpenDocumentConnector", (".odt",), ("document",), version=2
)
RTF = Format("connectors.documents.rich_text.rtf:RtfConnector", (".rtf",), ("document",), version=2)
DOC = Format("connectors.documents.rich_text.doc:DocConnector", (".doc",), ("document",), version=2)

_PLAIN_TEXT = (DELIMITED, JSONL, MARKDOWN, TEXT, WEB_PAGE, SOURCE_CODE, JSON, WEBVTT)
BUILT_IN = (
    *(WORKBOOK, LEGACY_WORKBOOK, PDF, WORD, SLIDES, PICTURE, *_PLAIN_TEXT, LOG, RECORDS, JSON_CHAT, COMPRESSED_LOG),
    *(MAIL, MBOX, NOTEBOOK, ARCHIVE, OPEN_DOCUMENT, RTF, DOC, OPENCODE),
)
# A Maildir names a message by its time, a part that is unique, and a host. Flags follow once it has been seen.
_MAILDIR_NAME = re.compile(r"\d{9,10}(?:\.[MPVRH#][0-9a-fA-F]\w*\.|\.\d+_\d+\.|_\d+\.\d+\.).+|.+[:;!]2,[A-Za-z]*")
_THUNDERBIRD_PATH = re.compile(
    r"(?:^|/)(?:(?:ImapMail/[^/]+|Mail/[^/]+\.[^/]+|Local Folders|[^/]+\.sbd)/[^/.]+|Inbox|INBOX|Sent)$"
)
DISCARDED_MAIL = re.compile(r"\.(?:trash|junk|spam|deleted|drafts)\b", re.IGNORECASE)
_READS_TEXT_AS = {"worksheet": DELIMITED, "structured_data": RECORDS, "conversation": LOG, "document": TEXT}


def is_database(name: str) -> bool:
    """Each of OpenCode's release channels has its own."""
    return bool(re.fullmatch(r"opencode(?:-[\w.-]+)?\.db", name))


def is_bare_mailbox(path: str) -> bool:
    """Thunderbird's mbox files have no suffix, and are known by their place."""
    return bool(_THUNDERBIRD_PATH.search(path)) and not DISCARDED_MAIL.search(f".{path.rpartition('/')[2]}")


def format_for(name: str, kind: str | None) -> Format | None:
    if _MAILDIR_NAME.fullmatch(name):
        return MAIL
    if is_database(name):
        return OPENCODE
    lowered = ".mbox" if name == "mbox" else name.lower()  # Apple Mail exports `Inbox.mbox/mbox`
    usual = next((known for known in formats() if lowered.endswith(known.suffixes)), None)
    if usual is JSONL and kind in JSONL.kinds:
        return _READS_TEXT_AS[kind]  # the user has said which it is, so nothing is left to detect
    if usual is JSON and kind == "conversation":
        return JSON_CHAT
    if kind is None or (usual and (kind in usual.kinds or usual not in _PLAIN_TEXT)):
        return usual
    return _READS_TEXT_AS.get(kind) or next((known for known in formats() if kind in known.kinds), None)


def reader_for(name: str, kind: str | None) -> str:
    chosen = format_for(name, kind)
    return chosen.reader if chosen else name_reader()


def name_reader() -> str:
    """Of a file that no connector reads, only the name is indexed."""
    return f"name {SHARED_VERSION}"


def current_readers() -> list[str]:
    return [name_reader(), *(known.reader for known in formats())]


@cache
def formats() -> tuple[Format, ...]:
    plugins = map(_load, sorted(entry_points(group=ENTRY_POINT), key=lambda entry: entry.name))
    return (*(known for known in BUILT_IN if known is not PICTURE or has_ocr()), *filter(None, plugins))


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def _load(entry: EntryPoint) -> Format | None:
    try:
        connector = entry.load()()
        if not isinstance(connector, Connector):
            raise TypeError("it is not a Connector")
        if not all(isinstance(names, tuple) for names in (connector.suffixes, connector.kinds)) or not connector.kinds:
            raise TypeError("its suffixes and kinds must be tuples, with at least one kind")
        suffixes = tuple(map(str.lower, connector.suffixes))
        return Format(f"{entry.module}:{entry.attr}", suffixes, connector.kinds, connector.version)
    except (Exception, SystemExit) as error:
        logger.warning("The connector plug-in %s is left out: %s: %s", entry.name, type(error).__name__, error)
        return None
