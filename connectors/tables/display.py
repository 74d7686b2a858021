"""A stored value as Excel shows it, and as it means it."""

import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from xlfmt import format_value  # type: ignore[import-untyped]

from connectors.text.values import Stored

# Excel shows these in the reader's own order of day and month. Only the ISO order means the same to everyone.
_BY_LOCALE = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}
_ESCAPED_CONTROL = re.compile(r"_x00[01][0-9A-Fa-f]_")


def display(value: str | float | date | time | timedelta, code: str = "General", *, date1904: bool = False) -> str:
    """A value that its format cannot show, such as a date before 1900, is given plain."""
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(" ", value) if "_x" in value else value
    if isinstance(value, timedelta):
        return display(value / timedelta(days=1), "[h]:mm:ss")
    if code.lower() == "general" and not isinstance(value, bool):
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    try:
        return _formatted(value, _BY_LOCALE.get(code, code), date1904)
    except (ValueError, ArithmeticError, LookupError):
        return display(value)


def exact(value: object, code: str = "General", *, date1904: bool = False) -> Stored | None:
    """The number or the date behind what is shown. A time of day, a duration or a text is only what it shows."""
    if type(value) is int or type(value) is float:
        return _moment(value, code, date1904) if _is_date_format(code) else value
    return value if isinstance(value, datetime) else None


_is_date_format = lru_cache(maxsize=256)(is_date_format)


@lru_cache(maxsize=8192)
def _moment(serial: float, code: str, date1904: bool) -> datetime | None:
    try:
        moment = from_excel(serial, MAC_EPOCH if date1904 else WINDOWS_EPOCH, timedelta=is_timedelta_format(code))
    except (ValueError, OverflowError):
        return None
    return moment if isinstance(moment, datetime) else None


@lru_cache(maxsize=8192, typed=True)
def _formatted(value: float | date | time, code: str, date1904: bool) -> str:
    """Formatting costs more than parsing, and a column repeats its dates and prices."""
    return str(format_value(value, code, date1904=date1904)).strip()
