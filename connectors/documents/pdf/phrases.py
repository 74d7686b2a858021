"""Join words into phrases. A gap that is wider than a space parts two cells of a table, or two columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import pairwise

from connectors.documents.pdf.direction import RIGHT_TO_LEFT, order_words
from connectors.documents.pdf.drawings import Drawings
from connectors.documents.pdf.geometry import SPACE, Line, Phrase, Word
from connectors.inline import Run, RunWriter

BULLET = re.compile(r"[•◦▪■●○‣·➢►☐☑☒✓]|\[[x ]\]")
ITEM_NUMBER = re.compile(r"\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})\)|(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})\.|[\d.]*\.\d\d?\.?")

_WIDEST_SPACE = 0.85
_WIDEST_STRETCH = 2.2
_SENTENCE_WORDS = 5
_JUSTIFIED_LINES = 3

_FIGURE = re.compile(r"[-+(\u2212$€£¥ ]{0,3}(?:\d[\d.,]*|[—\u2013])[)%]{0,2}")
_CURRENCIES = ("$", "€", "£", "¥")
_CLOSERS = (")", "%", ")%", "%)")


def find_phrases(
    words: Sequence[Word], drawings: Drawings, writer: RunWriter, is_bold: Callable[[Word], bool], *, is_mirrored: bool
) -> list[Phrase]:
    phrases: list[Phrase] = []
    for group in _group(words, drawings):
        body = group[0]
        left, right, is_filled_in = body.left, body.right, body.start < 0
        for word in group[1:]:
            body = word if len(word.text) > len(body.text) else body
            left, right, is_filled_in = min(left, word.left), max(right, word.right), is_filled_in or word.start < 0
        if text := _write(group, body, writer, is_mirrored=is_mirrored):
            phrase = Phrase(text, len(phrases), left, right, body.base, body.height, is_bold(body), is_filled_in)
            if phrases and _labels_item(phrases[-1], phrase):
                phrase = _join(phrases.pop(), phrase)
            phrases.append(phrase)
    return phrases


def close_up(lines: Sequence[Line], drawings: Drawings) -> list[Line]:
    """A column's lines with only those gaps left that may part cells. Justified text has wide spaces too."""
    margins = Counter(round(line.right) for line in lines if _is_sentence(line.phrases[-1]))
    closed = []
    for line in (_join_neighbours(line, drawings) for line in lines):
        if len(line.phrases) > 1 and _is_justified(line, margins, drawings):
            line.phrases = [reduce(_join, line.phrases)]
        closed.append(line)
    return closed


def _is_justified(line: Line, margins: Counter[int], drawings: Drawings) -> bool:
    edge = round(line.right)
    is_flush = margins[edge - 1] + margins[edge] + margins[edge + 1] >= _JUSTIFIED_LINES
    return is_flush and all(_is_stretched(*pair, drawings) for pair in pairwise(line.phrases))


def _is_stretched(first: Phrase, second: Phrase, drawings: Drawings) -> bool:
    is_near = second.left - first.right < _WIDEST_STRETCH * first.height and second.order == first.order + 1
    return is_near and not drawings.has_upright_rule(first.right, second.left, at=first.base)


def _is_sentence(phrase: Phrase) -> bool:
    return phrase.text.count(" ") + 1 >= _SENTENCE_WORDS


def _join_neighbours(line: Line, drawings: Drawings) -> Line:
    """Join what the file drew apart. Accounts set a currency sign at the far side of its figure's column."""
    if len(line.phrases) == 1:
        return line
    joined = line.phrases[:1]
    for phrase in line.phrases[1:]:
        last = joined[-1]
        if last.text in _CURRENCIES and _FIGURE.match(phrase.text):
            joined[-1] = phrase.spanning(last.text + phrase.text, phrase.left, phrase.right)
        elif phrase.text in _CLOSERS and _FIGURE.fullmatch(last.text):
            joined[-1] = last.spanning(last.text + phrase.text, last.left, last.right)
        elif _adjoins(last, phrase, phrase.left - last.right, drawings) or _labels_item(last, phrase):
            joined[-1] = _join(last, phrase)
        else:
            joined.append(phrase)
    if len(joined) == 2 and ITEM_NUMBER.fullmatch(joined[0].text) and not _FIGURE.fullmatch(joined[1].text):
        is_ruled = drawings.has_upright_rule(joined[0].right, joined[1].left, at=line.base)
        joined = joined if is_ruled else [_join(*joined)]
    return Line(joined, line.base, line.height)


def _group(words: Sequence[Word], drawings: Drawings) -> Iterator[list[Word]]:
    group: list[Word] = []
    left = right = 0.0
    for word in words:
        if group:
            last = group[-1]
            gap = max(word.left - right, left - word.right)  # words may be drawn in either direction
            is_level = abs(word.base - last.base) < 0.65 * max(word.height, last.height)
            is_onward = word.left >= last.left or RIGHT_TO_LEFT.search(word.text + last.text) or word.right <= left + 1
            if is_level and is_onward and (word.is_joined or _adjoins(last, word, gap, drawings)):
                group.append(word)
                left, right = min(left, word.left), max(right, word.right)
                continue
            yield group
        group, left, right = [word], word.left, word.right
    if group:
        yield group


def _adjoins(first: Word | Phrase, second: Word | Phrase, gap: float, drawings: Drawings) -> bool:
    if second.text[:2] in ("$", "$ ") and (first.text[-1].isdigit() or first.text[-1] in ")%—"):
        return False
    gap /= max(first.height, second.height)
    if not SPACE < gap < _WIDEST_SPACE:
        return gap <= SPACE
    if _FIGURE.fullmatch(first.text) and _FIGURE.fullmatch(second.text) and not first.text.endswith(","):
        return False
    return not drawings.has_upright_rule(min(first.right, second.right), max(first.left, second.left), at=first.base)


def _labels_item(label: Phrase, item: Phrase) -> bool:
    if len(label.text) > 9 or abs(label.base - item.base) > item.height / 2:
        return False
    if not 0 < item.left - label.right < 3 * item.height or BULLET.fullmatch(item.text):
        return False
    is_number = ITEM_NUMBER.fullmatch(label.text) or label.text in ("-", "o", "*", "\u2013")
    return bool(BULLET.fullmatch(label.text) or (is_number and _is_sentence(item)))


def _join(first: Phrase, second: Phrase) -> Phrase:
    space = " " if abs(second.left - first.right) > second.height / 10 else ""
    longer = max(first, second, key=lambda phrase: len(phrase.text))
    joined = longer.spanning(first.text + space + second.text, first.left, max(first.right, second.right))
    joined.order, joined.is_filled_in = max(first.order, second.order), first.is_filled_in or second.is_filled_in
    return joined


def _write(words: list[Word], body: Word, writer: RunWriter, *, is_mirrored: bool) -> str:
    """`body` is a word that stands on the phrase's baseline."""
    text = " ".join([word.text for word in words])
    if is_mirrored or (not text.isascii() and RIGHT_TO_LEFT.search(text)):
        words = order_words(words, is_mirrored=is_mirrored)
    elif not any(word.base != body.base or word.is_joined or word.is_struck or word.link for word in words):
        return _pair_surrogates(text)
    tallest = max(words, key=lambda word: (round(word.height), word.base))
    runs: list[Run] = []
    for before, word in zip([None, *words], words, strict=False):
        run = Run(word.text, word.is_struck, _find_shift(word, tallest), word.link)
        touches = before and (run.shift or runs[-1].shift) and abs(word.left - before.right) < tallest.height / 8
        if before and not word.is_joined and not touches:
            runs.append(run._replace(text=" ") if run[1:] == runs[-1][1:] else Run(" "))
        runs.append(run)
    return _pair_surrogates(writer.write(runs).strip())


def _find_shift(word: Word, tallest: Word) -> int:
    rise = (tallest.base - word.base) / tallest.height
    if rise > (0.12 if word.height < 0.9 * tallest.height else 0.25) and word.start >= 0:
        return 1
    return -1 if rise < -0.05 and word.height < 0.9 * tallest.height else 0


def _pair_surrogates(text: str) -> str:
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
