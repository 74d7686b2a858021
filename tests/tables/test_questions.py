import pytest

from brain.parsers.tasks import Origin
from brain.store import tables as t
from brain.tables.catalogue import SourceTable
from brain.tables.extraction import read_tables
from brain.tables.insights import compute_answer

ORDERS = """Country,Package,Owners,Dept,Year,Net Profit (EUR),Margin
Chile,Atlas,"Ana, Ben",IT,2024,40,10%
Chile,Birch,Ana,HR,2025,30,20%
Côte d'Ivoire,Cedar,Ben,IT,2025,50,5%
Kenya,Atlas,Cy,HR,2025,5,30%
Total,,,,,125,
"""


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    return read_table(tmp_path_factory.mktemp("tables") / "orders.csv", ORDERS)


def read_table(path, text):
    path.write_text(text, encoding="utf-8")
    [extract] = read_tables(Origin(path.as_uri()))
    artifact = t.Artifact(id="00000000-0000-0000-0000-000000000001", uri=path.as_uri(), title=path.stem)
    return SourceTable("id", t.Part(name="", notes=[], artifact=artifact), extract)


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("What is the total profit?", [[125]]),
        ("Which country made the most profit?", [["Chile", 70]]),
        ("Which country had the highest profit?", [["Chile", 70, 40], ["Côte d'Ivoire", 50, 50]]),
        ("How much net profit did Chile make in 2025?", [[30]]),
        ("What was Côte d'Ivoire's average profit?", [[50]]),
        ("Which year made the most profit?", [[2025, 85]]),
        ("Total profit by dept", [["IT", 90], ["HR", 35]]),
        ("How many orders does IT have?", [[2]]),
        ("How many countries are there?", [[3, 4]]),
        ("Which dept has the most orders?", [["HR", 2], ["IT", 2]]),
    ],
)
def test_a_plain_question_gets_its_figure(orders, question, rows):
    computed = compute_answer(orders, question)
    assert (computed.is_figure, computed.rows) == (True, rows)


@pytest.mark.parametrize(
    "question",
    [
        "What is the total profit outside Chile?",
        "What is the total profit of Peru?",
        "What is the total gross profit?",
        "What is the total profit before 2025?",
        "How many customers are there?",
        "What is the total margin?",
        "Is it profitable?",
    ],
)
def test_a_question_with_a_word_left_over_gets_no_figure(orders, question):
    computed = compute_answer(orders, question)
    assert computed is None or not computed.is_figure


@pytest.mark.parametrize(
    ("name", "text", "question"),
    [
        ("Travel and meals", "Who,Cost\nAna,5\nBen,7", "What is the total cost of travel?"),
        ("paid-jan-mar-2018", "Day,Cost\n2018-01-04,5\n2018-03-04,7", "What was the total cost in Jan 2018?"),
        ("a", "Day,Order,Cost\n2024-01-04,2023,5\n2023-03-04,2024,7", "What was the total cost in 2024?"),
        ("a", "Item,Units,Unit cost\nPen,9,5\nInk,2,7", "What is the total cost?"),
        ("a", "Plan,Term,Fee\nPro,Short,5\nPro,Long,50", "How much is the fee for Pro?"),
        ("a", "Site,Year,Staff\nOslo,2024,5\nOslo,2025,7", "How many staff does Oslo have?"),
        ("a", "Month,Cost\nJune,5\nJuly,7\nAugust,9", "What was the total cost from June to August?"),
        ("a", "Who,Cost\nAna,$5\nBen,7 EUR", "What is the total cost?"),
        ("a", "Who,Cost\nAna,5\nBen,7\nCy,1.2M", "What is the total cost?"),
        ("a", "Who,Cost\nAna,5\nBen,7\n,13", "What is the total cost?"),
        ("a", "Day,Tip\nMon,1.5\nTue,2", "How many tips were there?"),
        ("a", "Car,Power\nAnt,50\nAnt,60\nBee,90", "Which car has the most power?"),
        ("a", "Device,Cost\nPhone,5\nPHONE,5\nDesk,7", "Which device had the most cost?"),
        ("orders", "Who,Cost\nAna,5\nAna,7", "How many different orders are there?"),
    ],
)
def test_a_figure_that_could_be_wrong_is_not_given(tmp_path, name, text, question):
    computed = compute_answer(read_table(tmp_path / f"{name}.csv", text), question)
    assert computed is None or not computed.is_figure


def test_the_rows_that_a_question_leaves_out_are_not_listed(orders):
    assert compute_answer(orders, "Which packages are not in Chile?") is None


def test_a_value_gets_all_the_rows_that_have_it_even_in_a_list(orders):
    computed = compute_answer(orders, "Which packages does ana look after?")
    assert (computed.is_figure, computed.rows, computed.count) == (False, [["Atlas"], ["Birch"]], 2)
    assert compute_answer(orders, "Which owner grows Cedars?").rows == [["Ben"]]
