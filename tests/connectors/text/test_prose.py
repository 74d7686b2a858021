import pytest

from connectors.text.fluency import fluent
from connectors.text.prose import find_sentence_spans, sentences


def read(*texts):
    return [(sentence.index, sentence.text) for sentence in sentences(dict(enumerate(texts)))]


def test_markup_goes_and_names_from_code_stay_whole():
    text = "## Cause\n- **Bug:** `io.Reader` in [docs](a.md) breaks `go test ./...` today. Run git-sync sync."
    assert read(text) == [(0, "Bug: io.Reader in docs breaks go test ./... today."), (0, "Run git-sync sync.")]


def test_code_quotations_and_pasted_output_are_not_the_authors_words():
    texts = "Before.\n```\nwe must", "never see this\n```\n> We decided on Mongo.\n\n$ make\nIt failed.\n\nAfter."
    assert read(*texts) == [(0, "Before."), (1, "After.")]


def test_wrapped_lines_are_joined_and_separate_notes_are_not():
    assert read("We will use\none queue\nTODO: tell finance") == [
        (0, "We will use one queue"),
        (0, "TODO: tell finance"),
    ]


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("Um we we could uh use a rem remote, you know, with an L_C_D_.", "we could use a remote with an LCD."),
        ("It's not, um, it's not nothing.", "It's not nothing."),
        ("Split it fifty fifty, uh, at 5 mm.", "Split it fifty fifty, at 5 mm."),
    ],
)
def test_stumbles_go_and_meaning_stays(spoken, written):
    assert fluent(spoken) == written


def test_spans_point_into_the_text():
    text = "The café uses io.Reader, e.g. Here.  It works. It works."
    found = [text[start:end].strip() for start, end in find_sentence_spans(text)]
    assert found == ["The café uses io.Reader, e.g. Here.", "It works.", "It works."]
