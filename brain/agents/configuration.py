"""A client's configuration file, edited in memory. It keeps its comments, byte order mark and line endings."""

from pathlib import Path
from typing import Any, TypeVar

from brain.agents import jsonc, toml
from brain.agents.files import Change, contents
from brain.agents.jsonc import Keys
from brain.errors import Conflict

T = TypeVar("T", dict[str, Any], list[Any])

BOM = "\ufeff"


class Configuration:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._before = contents(path)
        self._syntax = toml if path.suffix == ".toml" else jsonc
        try:
            saved = (self._before or b"").decode()
            self._bom = BOM * saved.startswith(BOM)
            self._newline = "\r\n" if saved.count("\r\n") == saved.count("\n") > 0 else "\n"
            text = saved.removeprefix(BOM).replace(self._newline, "\n")
            self._text = self._original = text if text.strip() else self._syntax.EMPTY
            self._data = self._syntax.parse(self._text)
        except ValueError as error:
            raise self.refusal(f"cannot be parsed ({error})") from None
        self.get([], dict)

    def get(self, keys: Keys, kind: type[T]) -> T:
        """Empty if it is not there."""
        if not self.has(keys):
            return kind()
        value = self._at(keys)
        if not isinstance(value, kind):
            name = ".".join(map(str, keys)) or "the top level"
            raise self.refusal(f"has something other than {'a list' if kind is list else 'an object'} at {name}")
        return value

    def has(self, keys: Keys) -> bool:
        if not keys:
            return True
        last = keys[-1]
        if isinstance(last, int):
            return last < len(self.get(keys[:-1], list))
        return last in self.get(keys[:-1], dict)

    def put(self, keys: Keys, value: object) -> None:
        if not self.has(keys[:-1]):
            self.put(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})
        elif not self.has(keys) or self._at(keys) != value:
            self._become(self._syntax.put(self._text, keys, value))

    def remove(self, keys: Keys) -> None:
        if self.has(keys):
            self._become(self._syntax.remove(self._text, keys))

    def changes(self) -> list[Change]:
        after = (self._bom + self._text.replace("\n", self._newline)).encode()
        return [Change(self.path, self._before, after)] * (self._text != self._original)

    def refusal(self, why: str) -> Conflict:
        return Conflict(f"{self.path} {why}, so nothing was changed")

    def _become(self, text: str) -> None:
        try:
            self._text, self._data = text, self._syntax.parse(text)
        except ValueError:
            raise self.refusal("is laid out in a way that cannot be edited safely") from None

    def _at(self, keys: Keys) -> Any:
        return self._at(keys[:-1])[keys[-1]] if keys else self._data
