"""WebVTT transcripts. One speaker's run of cues is a turn, labelled with the time at which it starts."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from connectors.base import About, Connector, Conversation, Item, Note, Source, Unreadable
from connectors.chunking import PASSAGE_CHARS
from connectors.conversations.messages import Said
from connectors.documents.sections import read_lines

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]*)>")
_TAG = re.compile(r"</?(?:[a-z]{1,4}(?:[.\s][^<>]*)?|[\d:.]+)>")
_NAMED = re.compile(r"([^\W\d][^:!?]{0,59}): (.+)")


class WebVttConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        lines = [line.rstrip() for line in read_lines(source)]
        try:
            cues = webvtt.from_string("\n".join(lines).lstrip()).captions
        except (MalformedFileError, MalformedCaptionError) as error:
            raise Unreadable("it is not WebVTT, which starts with the line WEBVTT and has timed cues") from error
        speeches = _attributed([speech for cue in cues for speech in _speeches(cue)])
        for number, turn in enumerate(_turns(speeches), start=1):
            yield turn.section("turns", number)
        if (skipped := sum("-->" in line for line in lines) - len(cues)) > 0:
            yield Note(f"skipped {skipped} malformed cue{'s' * (skipped > 1)}")
        yield About(conversation=Conversation("webvtt"))


def _speeches(cue: webvtt.Caption) -> Iterator[Said]:
    parts = ["", *_VOICE.split(cue.raw_text)]
    for voice, marked_up in zip(parts[::2], parts[1::2], strict=True):
        if text := " ".join(html.unescape(_TAG.sub("", marked_up)).split()):
            yield Said(cue.start, text, speaker=html.unescape(voice).strip() or None, label=cue.start.partition(".")[0])


def _attributed(speeches: Sequence[Said]) -> Sequence[Said]:
    """Zoom has no voice tags, and writes `Name: words`. In a few cues only, that is just a colon."""
    named = [None if speech.speaker else _NAMED.fullmatch(speech.text) for speech in speeches]
    if 2 * sum(map(bool, named)) <= len(speeches):
        return speeches
    pairs = zip(speeches, named, strict=True)
    return [replace(speech, speaker=found[1], text=found[2]) if found else speech for speech, found in pairs]


def _turns(speeches: Iterable[Said]) -> list[Said]:
    turns: list[Said] = []
    for speech in speeches:
        if turns and turns[-1].speaker == speech.speaker and len(turns[-1].text) + len(speech.text) < PASSAGE_CHARS:
            turns[-1] = replace(turns[-1], text=f"{turns[-1].text} {speech.text}")
        else:
            turns.append(speech)
    return turns
