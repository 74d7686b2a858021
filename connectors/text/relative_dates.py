"""Words such as "tomorrow", which mean nothing once the day on which they were said is lost."""

import re
from datetime import date, timedelta

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = "|".join(_WEEKDAYS)
_OFFSETS = {
    "day before yesterday": -2,
    "yesterday": -1,
    "today": 0,
    "tonight": 0,
    "tomorrow": 1,
    "day after tomorrow": 2,
}
_RELATIVE = re.compile(
    rf"(?<![\w/-])(?:(?P<offset>{'|'.join(_OFFSETS)})(?: morning| afternoon| evening| night)?"
    rf"|(?:by|due|this) (?P<weekday>{_WEEKDAY})"
    rf"|(?<!the )(?:next|last|this) (?:week|month|quarter|year|sprint|{_WEEKDAY})"
    r"|by (?:the )?end of (?:the )?(?:day|week|month|quarter|year))"
    r"(?![\w'/(-]|,? \(?\d|,? (?:the \d|(?-i:[A-Z][a-z]+\.? \d)))",
    re.IGNORECASE,
)


def anchor_dates(text: str, said: date, *, limit: int) -> str:
    """Put the date after each relative one, unless the text would then be longer than `limit`.

    Where it could be one of several days, as "next Friday" can, the day on which it was said is given instead.
    """

    def anchor(found: re.Match[str]) -> str:
        if found["offset"]:
            return f"{found[0]} ({said + timedelta(_OFFSETS[found['offset'].casefold()])})"
        if found["weekday"] and (ahead := _WEEKDAYS.index(found["weekday"].casefold()) - said.weekday()) > 0:
            return f"{found[0]} ({said + timedelta(ahead)})"
        return f"{found[0]} (said on {said})"

    anchored = _RELATIVE.sub(anchor, text)
    return anchored if len(anchored) <= limit else text
