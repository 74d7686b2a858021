"""Calls to pdfium that pypdfium2 does not wrap, or wraps too slowly for every word of a page."""

from collections.abc import Callable
from ctypes import POINTER, PYFUNCTYPE, c_ushort, c_void_p, cast, create_string_buffer
from typing import Any


def unchecked(function: Any) -> Any:
    """It neither checks its arguments' types nor lets other threads run, since each takes longer than the call."""
    copy: Any = PYFUNCTYPE(function.restype)(cast(function, c_void_p).value or 0)
    copy.argtypes = None
    return copy


def read_string(getter: Callable[..., int], *arguments: Any) -> str:
    """pdfium first tells the size of a string, and then fills a buffer with it."""
    buffer = create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, cast(buffer, POINTER(c_ushort)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", errors="ignore").split())
