from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from connectors.chunking import PASSAGE_CHARS, pieces, split

RUNS = st.tuples(st.sampled_from(["x", "word ", "A sentence. ", "line\n", "\n", " ", "語"]), st.integers(1, 1500))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(RUNS, max_size=6).map(lambda runs: "".join(unit * count for unit, count in runs)))
def test_pieces_are_bounded_apart_and_lose_only_white_space(text):
    spans = split(text)
    assert all(0 < end - start <= PASSAGE_CHARS for start, end in spans)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())


def test_pieces_are_balanced_and_end_with_a_sentence():
    texts = [text for _, text in pieces("This is one sentence of many. " * 45, "pages", 1)]
    assert [len(text) // 100 for text in texts] == [6, 6]
    assert all(text.endswith("many.") for text in texts)


def test_a_paragraph_break_beats_a_nearer_sentence():
    first = ("Short one. " * 55).strip()
    assert split(f"{first}\n\n{'Short two. ' * 80}")[0] == (0, len(first))


def test_a_unit_that_fits_has_no_chars():
    assert list(pieces(" Hello.\n", "pages", 3)) == [({"pages": [3, 3]}, "Hello.")]
