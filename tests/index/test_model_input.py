from io import BytesIO

from brain.index.model_input import LONG_TABLE, embedder_input, model_input
from brain.store import tables as t
from connectors import registry
from connectors.base import Passage, Source


def test_the_models_read_a_links_words_and_not_its_target():
    page = t.Artifact(root="file:///", name="leave-policy.md", title="Leave")
    text = 'Fill in [the form](https://example.org/a?b=1) or <a href="/hr">ask HR</a> (by Friday) if 2 < 3.'
    shown = model_input(Passage({"lines": [1, 1]}, text), page)
    assert shown == "leave policy\nLeave\nFill in [the form] or ask HR (by Friday) if 2 < 3."


def test_a_long_tables_row_is_embedded_by_its_words_without_their_headers():
    table = t.Artifact(root="file:///", name="payments.csv", title="payments")
    data = b"Code,Supplier,Purpose,Paid,Amount\nD3503,Oak Ltd,Network rental,2026-01-05,12.50\n"
    *_, row = (item for item in registry.read(Source(table.name, BytesIO(data))) if isinstance(item, Passage))
    assert embedder_input(row, table, LONG_TABLE + 1) == "Oak Ltd ; Network rental"
    assert "Supplier: Oak Ltd" in embedder_input(row, table, LONG_TABLE)
