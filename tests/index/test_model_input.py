from brain.index.model_input import model_input
from brain.store import tables as t
from connectors.base import Passage


def test_the_models_read_a_links_words_and_not_its_target():
    page = t.Artifact(root="file:///", name="leave-policy.md", title="Leave")
    text = 'Fill in [the form](https://example.org/a?b=1) or <a href="/hr">ask HR</a> (by Friday) if 2 < 3.'
    shown = model_input(Passage({"lines": [1, 1]}, text), page)
    assert shown == "leave policy\nLeave\nFill in [the form] or ask HR (by Friday) if 2 < 3."
