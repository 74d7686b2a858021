"""A plug-in in two versions. The second cuts finer, words its rows differently, and masks by a file's first line."""

import os

from connectors.base import Connector, Passage
from connectors.secrets import MASK

VERSION = int(os.environ["CARDS_VERSION"])


class Cards(Connector):
    suffixes = (".cards",)
    kinds = ("document",)
    version = VERSION

    def read(self, source):
        hidden, *lines = source.stream.read().decode().splitlines()
        size = 2 if VERSION == 1 else 1
        for start in range(0, len(lines), size):
            cut = lines[start : start + size]
            text = "\n".join(cut) if VERSION == 1 else cut[0].replace(hidden, MASK)
            yield Passage({"lines": [start + 2, start + 1 + len(cut)]}, text)


class Sheets(Connector):
    suffixes = (".sheets",)
    kinds = ("worksheet",)
    version = VERSION

    def read(self, source):
        for line in source.stream.read().decode().splitlines():
            sheet, *cells = line.split(",")
            yield Passage({"sheet": sheet, "range": "A1:B1"}, (" | " if VERSION == 1 else "; ").join(cells), part=sheet)
