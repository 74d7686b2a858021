from datetime import timedelta

from brain.demo.writers import write_pdf
from tests.harness import MARCH


def best(brain, query):
    [result] = brain.search(query, limit=1)
    return result


def test_the_speaker_and_the_date_choose_between_like_turns(brain):
    for month, (ana, ben) in enumerate([("pottery", "chess"), ("sailing", "baking"), ("fencing", "rowing")]):
        turns = [("Ana", f"I took up {ana} as a hobby."), ("Ben", f"I took up {ben} as a hobby.")]
        brain.log(f"{month}.jsonl", *turns, start=MARCH + timedelta(days=61 * month))
    brain.load(brain.folder)
    assert "baking" in best(brain, "Which hobby did Ben take up in May 2026?")["quote"]
    assert "fencing" in best(brain, "Which hobby did Ana take up on 4 July 2026?")["quote"]


def test_a_files_name_finds_the_document_and_a_heading_the_page(brain):
    pages = {
        "Outlook": ["Inventories may rise. See the balance sheet."],
        "Statement of Financial Position": ["Inventories 40"],
    }
    for name in ("BLUEHERON_2024", "BLUEHERON_2025", "REDKITE_2025"):
        write_pdf(brain.write(f"{name}.pdf"), "", MARCH, pages)
    brain.load(brain.folder)
    brain.owner.post("/glossary", space="/acme", entries=["balance sheet = statement of financial position"])
    result = best(brain, "What inventories does the FY2025 balance sheet of Blue Heron show?")
    assert (result["uri"].rpartition("/")[2], result["locator"]) == ("BLUEHERON_2025.pdf", {"pages": [2, 2]})


def test_a_heading_that_shares_a_word_does_not_outrank_prose_that_answers(brain):
    brain.write("time-off.md", "# Time off\n\nThe office is closed on public holidays.")
    brain.write("parents.md", "# Family\n\nAfter a birth or an adoption, parents get twelve paid weeks away.")
    brain.load(brain.folder)
    assert "twelve" in best(brain, "How much time off do I get when I have a baby?")["quote"]


def test_a_word_in_passing_finds_its_short_form_and_not_a_heading_of_that_name(brain):
    brain.write("contributing.md", "# Pull requests\n\nKeep them small, and ask for one review.")
    brain.write("notes.md", "PR 94 was reverted because it broke the nightly export.")
    brain.load(brain.folder)
    brain.owner.post("/glossary", space="/acme", entries=["PR = pull request"])
    assert "nightly" in best(brain, "Why was pull request 94 reverted?")["quote"]


def test_a_rows_label_outweighs_the_same_word_in_a_header(brain):
    rows = [("Depot", "Rent", "Share of Oslo total"), ("Oslo harbour annex", 5, 1), ("Oslo", 9, 2), ("Riga", 4, 3)]
    brain.load(brain.workbook("depots.xlsx", Rents=rows))
    assert best(brain, "what is the rent in Oslo?")["locator"]["range"] == "A3:C3"


def test_a_section_that_is_named_outranks_one_that_only_uses_the_words(brain):
    sections = {
        "Outlook": "Equipment purchases will rise. Equipment purchases are set out in the cash flow statement.",
        "Blue Heron Holdings and its subsidiaries: consolidated cash flow statement": "Plant and equipment: 1,577.",
        "Staff": "We have 40 staff.",
    }
    text = "".join(f"## {heading}\n\n{body}\n\n" for heading, body in sections.items())
    for name in ("blueheron-2025.md", "redkite-2025.md"):
        brain.write(name, text)
    brain.load(brain.folder)
    result = best(brain, "What equipment purchases does the 2025 cash flow statement of Blue Heron give?")
    assert (result["uri"].rpartition("/")[2], "1,577" in result["quote"]) == ("blueheron-2025.md", True)
