from pathlib import Path

import pytest

from brain.errors import Forbidden, Invalid, NotFound
from brain.index.abbreviations import Abbreviation, defined_in
from brain.text.terms import terms_of

EXAMPLE = Path(__file__).parents[2] / "docs/glossaries/accounting.txt"
QUESTION = "What is my ZQ allowance?"


@pytest.fixture
def handbook(brain):
    brain.write("leave.md", "The holiday allowance is 27 days.")
    brain.write("laptop.md", "Your allowance for a ZX laptop is $900.")
    brain.load(brain.folder, "/acme/hr")


def best(brain, client=None, query=QUESTION, **options):
    return brain.search(query, client, **options)[0]["uri"].rpartition("/")[2]


def test_an_entry_finds_the_other_words_until_it_is_removed(brain, handbook):
    assert best(brain) == "laptop.md"
    [entry] = brain.cli_json("glossary", "add", "ZQ = holiday", "--space", "/acme/hr")["entries"]
    assert best(brain) == "leave.md"
    assert "27 days" in brain.pack(QUESTION)["text"]
    assert "ZQ = holiday" in brain.cli("glossary", "list").stdout
    brain.cli("glossary", "remove", entry["id"])
    assert best(brain) == "laptop.md"


def test_an_entry_applies_below_its_space_and_only_for_its_readers(brain, handbook):
    ana, ben = brain.user("ana", read="/acme"), brain.user("ben", read="/acme/hr")
    [entry] = brain.owner.post("/glossary", space="/acme", entries=["ZQ = holiday"])["entries"]
    assert best(brain, ana, space="/acme/hr") == "leave.md"
    assert best(brain, ben, space="/acme/hr") == "laptop.md"
    assert ana.get("/glossary", space="/acme/hr")["entries"] == [entry]
    assert brain.owner.get("/glossary", space="/other")["entries"] == []
    with pytest.raises(Forbidden):
        ana.delete(f"/glossary/{entry['id']}")
    with pytest.raises(Forbidden):
        ana.post("/glossary", space="/acme", entries=["a = b"])
    with pytest.raises(NotFound):
        ben.delete(f"/glossary/{entry['id']}")


def test_a_file_can_be_added_again_and_a_bad_line_saves_nothing(brain):
    first = brain.cli_json("glossary", "add", "--space", "/acme", "--file", EXAMPLE)["entries"]
    brain.owner.post("/glossary", space="/acme", entries=["cogs = cost of sales"])
    for bad in ("holiday", "ZQ =", "= > x"):
        with pytest.raises(Invalid, match="not a glossary entry"):
            brain.owner.post("/glossary", space="/acme", entries=["a = b", bad])
    listed = brain.owner.get("/glossary")["entries"]
    assert len(listed) == len(first) > 20
    assert ["cogs", "cost of sales"] in [entry["phrases"] for entry in listed]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("You earn paid time off (PTO) each month.", "PTO", "paid time off"),
        ("Ask about PTO (paid time off) first.", "PTO", "paid time off"),
        ('It runs on the Domain Name System (the "DNS").', "DNS", "domain name system"),
        ("We sign statements of work (SOWs) yearly.", "SOW", "statements of work"),
        ("Pages are in hypertext markup language (HTML).", "HTML", "hypertext markup language"),
    ],
)
def test_a_definition(text, short, long):
    assert list(defined_in(text)) == [Abbreviation(*terms_of(short), frozenset(terms_of(long)))]


@pytest.mark.parametrize("text", ["Prices rose (USD) again.", "Ask the CEO (or anyone near).", "(PTO) is earned."])
def test_brackets_that_define_nothing(text):
    assert list(defined_in(text)) == []


def test_one_documents_abbreviation_finds_another_that_spells_it_out(brain):
    terms = brain.write("terms.md", "We keep a zonal quota (ZQ) for each team.")
    brain.write("limit.md", "The zonal quota is raised on Mondays.")
    brain.write("flag.md", "The flag is raised on Fridays.")
    brain.load(brain.folder)

    def lead():
        scores = {found["title"]: found["score"] for found in brain.search("When is the ZQ raised?")}
        return scores["limit"] - scores["flag"]

    with_definition = lead()
    terms.write_text("We keep a zonal quota for each team, or ZQ.")
    brain.understand()
    assert with_definition > lead() + 1
