from hypothesis import given
from hypothesis import strategies as st

from brain.evidence.anchors import find_anchored, write_anchor

SENTENCES = st.lists(st.sampled_from(["Refunds take 30 days.", "退款需要三十天。", "😀 Ask (us)!", "No."]), max_size=4)


@given(SENTENCES, SENTENCES, st.sampled_from([" ", "\n", "\n\n  "]))
def test_words_are_found_wherever_they_move_and_however_they_are_wrapped_or_cut(before, after, space):
    anchor = write_anchor(["Cards are never logged. Ever."])
    texts = [space.join([*before, "Cards", "are never"]), space.join(["logged.", "Ever.", *after])]
    [stretches] = find_anchored(anchor, texts)
    found = " ".join(texts[index][start:end] for index, start, end in stretches)
    assert found.split() == ["Cards", "are", "never", "logged.", "Ever."]
    assert list(find_anchored(anchor, [text.replace("never", "often") for text in texts])) == []
