"""Which kinds of source exist. Ours are found as those of other packages are, through the entry point."""

from importlib.metadata import entry_points

from connectors.sources.base import LiveSource
from connectors.sources.errors import Misconfigured

ENTRY_POINT = "company_brain.sources"


def list_kinds() -> list[str]:
    return sorted(entry_points(group=ENTRY_POINT).names)


def load_kind(kind: str) -> type[LiveSource]:
    """Raises `Misconfigured`. Only this kind is imported, so a broken package harms no other."""
    found = entry_points(group=ENTRY_POINT, name=kind)
    if not found:
        raise Misconfigured(f"there is no such kind of source; use one of {', '.join(list_kinds())}")
    if len({entry.value for entry in found}) > 1:
        raise Misconfigured(f"several packages provide {kind} sources; uninstall all but one")
    try:
        source = found[kind].load()
    except Exception as error:  # importing another package may raise anything
        raise Misconfigured(
            f"the package for {kind} sources fails with {type(error).__name__}; reinstall it"
        ) from error
    if not (isinstance(source, type) and issubclass(source, LiveSource)):
        raise Misconfigured(f"the entry point for {kind} sources is not a LiveSource; report that to its makers")
    return source
