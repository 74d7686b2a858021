from io import BytesIO

from brain.index.model_input import LONG_TABLE, WORDS_OF_A_ROW, embedder_input, model_input
from brain.store import tables as t
from connectors import registry
from connectors.base import Passage, Source


def test_the_models_read_a_links_words_and_not_its_target():
    page = t.Artifact(root="file:///", name="leave-policy.md", title="Leave")
    text = 'Fill in [the form](https://example.org/a?b=1) or <a href="/hr">ask HR</a> (by Friday) if 2 < 3.'
    shown = model_input(Passage({"lines": [1, 1]}, text), page)
    assert shown == "leave policy\nLeave\nFill in [the form] or ask HR (by Friday) if 2 < 3."


def test_the_embedder_reads_no_layout_and_no_name_that_the_title_repeats():
    text = "## Steps\n- [x] **Ask** `HR` at https://example.org/hr?a=1\n\n| C# | 2-3 days |\n|---|---|"
    passage = Passage({"lines": [1, 5]}, text)

    def shown(name):
        return embedder_input(passage, t.Artifact(root="file:///", name=name, title="Taking leave"), 1)

    assert shown("007-leave.md") == "Taking leave Steps Ask HR at | C# | 2-3 days |"
    assert shown("berlin-leave.md") == "berlin leave Taking leave Steps Ask HR at | C# | 2-3 days |"


def embedded_rows(text, part_size=LONG_TABLE + 1):
    table = t.Artifact(root="file:///", name="table.csv", title="table")
    items = registry.read(Source(table.name, BytesIO(text.encode())))
    return [embedder_input(item, table, part_size) for item in items if isinstance(item, Passage) and item.rows]


def test_a_long_tables_rows_that_differ_only_in_figures_and_ids_are_embedded_alike():
    payments = """Code,Supplier,Payee,Contact,Purpose,Paid,Amount
AC-2,Oak Ltd,Oak Ltd,ana@oak.example,Line rental INV20931,2026-01-05,12.50
AC-3,Oak Ltd,Oak Ltd,ben@oak.example,Line rental INV20977,5 March 2026,14 EUR
"""
    assert embedded_rows(payments) == ["Oak Ltd Line rental"] * 2
    assert "Supplier: Oak Ltd" in embedded_rows(payments, LONG_TABLE)[0]


def test_a_long_tables_row_gives_its_free_text_before_its_labels():
    story = "It drops when the laptop wakes, and the laptop has to be restarted before it is of any use at all."
    tickets = f"""No,Status,Owner,Summary,Details
1,Open,Ana Ruiz,Why is the VPN down?,"{story}"
2,Open,Ana Ruiz,印刷が2026年から遅い,
"""
    long, unspaced = embedded_rows(tickets)
    assert long == "Why is the VPN down? drops laptop wakes restarted before use all Open Ana Ruiz"
    assert unspaced == "Open Ana Ruiz 印刷が 年から遅い"
    [_, wordy] = embedded_rows(tickets.replace("印刷", " ".join(letter * 4 for letter in "abcdefghijklmnopqrst")))
    assert len(wordy.split()) == WORDS_OF_A_ROW
