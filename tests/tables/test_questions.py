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
    path = tmp_path_factory.mktemp("tables") / "orders.csv"
    path.write_text(ORDERS, encoding="utf-8")
    [extract] = read_tables(Origin(path.as_uri()))
    artifact = t.Artifact(id="00000000-0000-0000-0000-000000000001", uri=path.as_uri(), title="orders")
    return SourceTable("id", t.Part(name="", notes=[], artifact=artifact), extract)


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("What is the total profit?", [[125]]),
        ("Which country made the most profit?", [["Chile", 70]]),
        ("Which country had the highest profit?", [["Chile", 70, 40], ["Côte d'Ivoire", 50, 50]]),
        ("How much net profit did Chile make in 2025?", [[30]]),
        ("What was Côte d'Ivoire's average profit?", [[50]]),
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


def test_a_value_gets_all_the_rows_that_have_it_even_in_a_list(orders):
    computed = compute_answer(orders, "Which packages does ana look after?")
    assert (computed.is_figure, computed.rows, computed.count) == (False, [["Atlas"], ["Birch"]], 2)
    assert compute_answer(orders, "Which owner grows Cedars?").rows == [["Ben"]]
