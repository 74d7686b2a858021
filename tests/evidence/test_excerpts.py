import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.evidence.excerpts import narrow_quote, narrow_to_locator, split_excerpts
from brain.evidence.quotes import Quote
from brain.packs.surroundings import find_surroundings
from connectors.base import Section, Source
from connectors.chunking import chunk
from connectors.documents.markdown import MarkdownConnector

LINES = [
    "Refunds are paid within thirty days. Deposits are returned at the end",
    "unless the goods came back damaged. Ask the finance team when in doubt.",
    "- Taxis may be claimed after ten at night. Keep the receipt for the claim.",
    "  - Not in London",
    "| Depot | Rent |\n|-|-|\n| Bern | 5 |",
    "退款在三十天内支付给客户本人。押金在合同结束时全部退还。",
    "```\nx = 1\n```",
    "",
]


def read_quotes(markdown):
    items = MarkdownConnector().read(Source("a.md", io.BytesIO(markdown.encode())))
    return [Quote(None, passage) for item in items if isinstance(item, Section) for passage in chunk(item)]


@pytest.mark.parametrize(
    "pieces",
    [
        ["Refunds are paid within thirty days\nunless the goods came back damaged. ", "Ask the finance team about it."],
        ["Everyone may work from abroad for a month. Not interns. ", "Ask the people team about it first."],
        ["Die Frist endet in jedem Jahr am 31. März, wenn nichts anderes vereinbart ist."],
        ["退款在三十天内支付给客户本人。", "押金在合同结束时全部退还。"],
        ["Not allowed:\n", "- Skype\n", "  - even at home"],
    ],
)
def test_a_passage_is_cut_only_between_whole_sentences_and_items(pieces):
    [quote] = read_quotes("".join(pieces))
    assert [excerpt.text for excerpt in split_excerpts(quote)] == [piece.rstrip() for piece in pieces]


@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_an_excerpts_locator_slices_it_from_the_file_and_gives_it_again(chosen):
    markdown = "\n".join(chosen)
    for quote in read_quotes(markdown):
        for excerpt in split_excerpts(quote):
            narrowed = narrow_quote(quote, excerpt.start, excerpt.end).passage
            first, last = narrowed.locator["lines"]
            lines = markdown.split("\n")[first - 1 : last]
            begin, stop = narrowed.locator.get("chars", (0, None))
            assert "\n".join([*lines[:-1], lines[-1][:stop]])[begin:] == narrowed.text
            assert [again.passage for again in narrow_to_locator([quote], narrowed.locator)] == [narrowed]


@pytest.mark.parametrize(
    "marked",
    [
        "+Banned at work:\n\n-- Skype\n+- Video\n-  - Webex\n*  - Zoom\n-- Chat",
        "+Verboten sind diese Programme.\n\n-- Skype\n*- Zoom",
        "*The overdue reports are:\n\n+- Solang\n+- Firefly\n\n-The next call is in May.",
        "+| Depot | Rent |\n+|---|---|\n-| Bern | 5 |\n*| Oslo | 9 |",
        "*Everyone gets a laptop on joining.\n-The order takes about one week.\n+Interns are an exception to that.",
        "*Everyone gets a laptop on joining.\n+Contractors do not count as joining.\n-The desk is on the first floor.",
        "*Everyone gets a laptop on joining.\n\n+This does not apply to contractors.\n\n-Desks are shared.",
        "+Contractors were asked to bring laptops.\n*That was dropped after the audit in May.",
        "*- Laptops are provided\n+  - not for interns\n-- Phones are not provided",
    ],
)
def test_an_excerpt_comes_with_all_that_could_change_its_meaning(marked):
    """The line marked `*` is chosen. It needs those marked `+`, and none of those marked `-`."""
    lines = marked.split("\n")
    [quote] = read_quotes("\n".join(line[1:] for line in lines))
    excerpts = split_excerpts(quote)
    [chosen] = [index for index, excerpt in enumerate(excerpts) if f"*{excerpt.text}" in lines]
    needed = [excerpts[index].text for index in find_surroundings(excerpts, chosen)]
    assert "\n".join(needed) == "\n".join(line[1:] for line in lines if line.startswith(("*", "+")))
