"""The names of spaces, users and groups."""

import unicodedata

ROOT = "/"
PRIVATE = "/users"
EVERYONE = "group:everyone"
DEEPEST = 32
LONGEST = 100


class PolicyError(ValueError):
    """A name, a fact or a whole policy is not valid."""


def name(text: str) -> str:
    """A user's or group's name, or one step of a space's path."""
    if (
        not 0 < len(text) <= LONGEST
        or text != text.strip()
        or text in (".", "..")
        or "/" in text
        or not text.isprintable()
    ):
        raise PolicyError(f"{text!r} is not a name: use 1 to {LONGEST} printable characters, with no slash")
    return unicodedata.normalize("NFC", text)


def fold_address(user: str) -> str:
    """An email address is the same in any letter case. Another name may be an id, in which case matters."""
    return user.lower() if "@" in user else user


def space(text: str) -> str:
    steps = [name(step) for step in text.split("/") if step]
    if not text.startswith(ROOT):
        raise PolicyError(f"{text!r} is not a space: a space is a path such as /acme/finance")
    if len(steps) > DEEPEST:
        raise PolicyError(f"a space may be at most {DEEPEST} levels deep")
    return ROOT + "/".join(steps)


def subject(text: str) -> str:
    kind, _, rest = text.partition(":")
    if kind not in ("user", "group"):
        raise PolicyError(f"{text!r} names no one: write user:NAME or group:NAME")
    return f"{kind}:{name(rest)}"


def private_space(user: str) -> str:
    return f"{PRIVATE}/{user}"


def parent(path: str) -> str | None:
    return None if path == ROOT else path.rpartition("/")[0] or ROOT


def lineage(path: str) -> list[str]:
    """The space and those above it, nearest first."""
    above = parent(path)
    return [path, *lineage(above)] if above else [path]


def within(path: str, top: str) -> bool:
    return top in (ROOT, path) or path.startswith(f"{top}/")
