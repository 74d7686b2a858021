import pytest

from brain.retrieval.windows import find_window
from brain.text.terms import terms_of

FILLER = "The weather stayed mild through the whole of that week. "
ANSWER = "The kiln is fired on Mondays at nine. "
ASKED = terms_of("When is the kiln fired?").keys()


@pytest.mark.parametrize("before", range(0, 31, 3))
def test_a_window_holds_the_asked_words_and_what_follows_them(before):
    text = FILLER * before + ANSWER + FILLER * (30 - before)
    window = find_window(text, ASKED, 300)
    assert ANSWER.strip() in window
    assert f" {window} " in f" {text}"
    assert 200 < len(window) < 350


def test_a_text_without_the_words_gives_its_opening_and_one_without_spaces_stays_whole():
    assert find_window("First. " + FILLER * 30, ASKED, 300).startswith("First.")
    assert find_window("窯" * 900, ASKED, 300) == "窯" * 900
