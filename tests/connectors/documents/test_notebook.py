import json

import pytest

from connectors.base import Unreadable
from tests.connectors.fake_secrets import TOKEN
from tests.connectors.reading import read

FRAME = "<table><tr><th>Plan</th><th>Churn</th></tr><tr><td>Team</td><td>4%</td></tr></table>"
OUTPUTS = [
    {"output_type": "stream", "text": ["10%\r", "100%\n"]},
    {"output_type": "execute_result", "data": {"text/html": [FRAME], "text/plain": ["unseen"]}},
    {"output_type": "display_data", "data": {"image/png": "unseen", "text/plain": ["<Figure>"]}},
    {"output_type": "error", "ename": "KeyError", "evalue": "'May'", "traceback": ["unseen"]},
]
CELLS = [
    {"cell_type": "markdown", "source": ["# Churn\n", "\n", "By plan."]},
    {"cell_type": "code", "source": "", "outputs": []},
    {"cell_type": "code", "source": f"report('{TOKEN}')", "outputs": OUTPUTS},
]


def test_cells_are_read_with_their_outputs_under_the_headings_above():
    reading = read("a.ipynb", json.dumps({"nbformat": 4, "cells": CELLS}))
    prose, code = reading.passages
    assert (prose.text, reading.about.title) == ("# Churn\nBy plan.", "Churn")
    assert (code.locator["cells"], code.heading) == ([3, 3], "Churn")
    assert code.text.startswith("report('[secret]')\nOutput:\n100%\n")
    assert code.text.endswith("Plan: Team | Churn: 4%\nKeyError: 'May'")
    assert reading.notes == ["pictures and widgets are not read: cell 3"]


@pytest.mark.parametrize(("content", "cause"), [('{"cells": [', "cut short"), ("[1]", "not a Jupyter notebook")])
def test_a_bad_notebook_names_its_cause(content, cause):
    with pytest.raises(Unreadable, match=cause):
        read("a.ipynb", content)
