import io
import subprocess
import sys
from pathlib import Path

import pytest

from connectors import catalogue, registry
from connectors.base import Connector, Section, Source, Unreadable
from connectors.chunking import chunk
from tests.connectors.fake_secrets import TOKEN
from tests.connectors.reading import jsonl, read

PLUGIN = """
from connectors.base import About, Connector, Note, Passage

class Memos(Connector):
    suffixes = (".MEMO", ".md")
    kinds = ("memo",)

    def read(self, source):
        text = source.stream.read().decode()
        if text == "huge":
            raise MemoryError
        if text.startswith("crash"):
            raise KeyError(text)
        yield Passage({"lines": [1, 1]}, " \\x00")
        yield Passage({"lines": [0 if text == "lost" else 2, 2]}, text, heading=text, label=text)
        yield About(title=text)
        yield Note(text)

class Shapeless(Memos):
    suffixes = ".oops"
"""
ENTRY_POINTS = """
[company_brain.connectors]
absent = no_such_module:Connector
alien = builtins:dict
memos = memo_plugin:Memos
quitter = sys:exit
shapeless = memo_plugin:Shapeless
"""


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    (tmp_path / "memo_plugin.py").write_text(PLUGIN)
    distribution = tmp_path / "memo_plugin-1.0.dist-info"
    distribution.mkdir()
    (distribution / "METADATA").write_text("Metadata-Version: 2.1\nName: memo-plugin\nVersion: 1.0\n")
    (distribution / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    catalogue.formats.cache_clear()
    yield
    catalogue.formats.cache_clear()
    sys.modules.pop("memo_plugin", None)


@pytest.mark.parametrize(
    ("name", "override", "kind"),
    [
        ("Report (final) #2 100%.PDF", None, "document"),
        ("résumé.Md", None, "document"),
        ("budget.xlsx", None, "worksheet"),
        ("session.jsonl", None, "conversation"),
        ("song.mp3", None, None),
        ("README", None, None),
        ("prices.txt", "worksheet", "worksheet"),
        ("events.jsonl", "structured_data", "structured_data"),
        ("x.log", "conversation", "conversation"),
        ("x.log", "poem", None),
        ("report.pdf", "worksheet", "document"),
        ("budget.xlsx", "conversation", "worksheet"),
    ],
)
def test_kind_of(name, override, kind):
    assert registry.kind_of(name, override) == kind


@pytest.mark.parametrize("listed", catalogue.BUILT_IN, ids=lambda listed: listed.target)
def test_the_catalogue_names_connectors(listed):
    assert isinstance(listed.connector(), Connector)
    assert set(listed.kinds) <= set(registry.KINDS)


def test_asking_about_a_name_loads_no_parser():
    script = "import sys, connectors.registry as r; r.kind_of('a.pdf'); r.kind_of('a.xlsx'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "connectors.catalogue" in loaded
    assert {"pypdf", "pypdfium2", "openpyxl", "markdown_it", "docx", "pptx", "rapidocr", "PIL"}.isdisjoint(loaded)


def test_an_override_picks_the_reader():
    chat = jsonl({"role": "user", "content": "Hello"})
    assert read("x.log", chat, "conversation").said == [("human", "Hello")]
    assert read("x.jsonl", chat, "structured_data").texts == ["role: user\ncontent: Hello"]
    assert read("prices.txt", "item,price\ntea,3\n", "worksheet").passages[-1].locator == {"rows": [2, 2]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"", "the file is empty"),
        ("a.mp3", b"x", r"\.mp3 files are not supported"),
        ("a.md", b" \n\n", "no text to index"),
        ("a.txt", bytes(range(256)) * 4, "not text"),
        ("a.txt", b"\x01\x00\x00\x00" * 50, "not text"),
    ],
)
def test_a_bad_file_names_its_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, content)


def test_a_plugin_is_found_and_all_that_it_yields_is_cleaned(plugins):
    reading = read("a.memo", f"use\x00 {TOKEN}")
    [passage] = reading.passages
    assert {passage.text, passage.heading, passage.label, reading.about.title, *reading.notes} == {"use [secret]"}
    assert "memo" in registry.kinds()


def test_plugins_neither_break_nor_replace_the_rest(plugins, caplog):
    assert read("a.md", "# Title\nText").texts == ["Text"]
    assert [record.args[0] for record in caplog.records] == ["absent", "alien", "quitter", "shapeless"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("crash on salaries", "failed with KeyError"), ("huge", "more memory"), ("lost", "invalid locator")],
)
def test_a_crash_is_reported_without_the_files_text(plugins, content, cause):
    with pytest.raises(Unreadable, match=cause) as raised:
        read("a.memo", content)
    assert content not in str(raised.value)
    assert raised.value.__suppress_context__


def test_the_documented_connector_works_and_every_suffix_is_documented():
    reference = Path(__file__).parents[2] / "docs/reference"
    manual = (reference / "formats.md").read_text(encoding="utf-8")
    _, *examples = (reference / "connectors.md").read_text(encoding="utf-8").split("```python")
    assert len(examples) == 2
    for example in examples:
        exec(example.partition("```")[0], names := {})
        items = names["Cards"]().read(Source("a.cards", io.BytesIO(b"One\n%\nTwo")))
        passages = [passage for item in items for passage in (chunk(item) if isinstance(item, Section) else [item])]
        found = [(passage.locator, passage.text) for passage in passages]
        assert found == [({"cards": [1, 1]}, "One"), ({"cards": [2, 2]}, "Two")]
    assert [suffix for each in catalogue.BUILT_IN for suffix in each.suffixes if f"`{suffix}`" not in manual] == []
