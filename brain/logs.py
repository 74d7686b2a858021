"""One JSON object a line, on stderr. An exception's message may quote a source, so only its type and place are kept."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import PurePath

from brain.errors import BrainError
from brain.settings import settings


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        } | getattr(record, "fields", {})
        if record.exc_info and (error := record.exc_info[1]):
            cause = str(error) if isinstance(error, BrainError) else type(error).__name__
            # Some libraries put the exception's text into their own message.
            entry |= {"message": str(record.msg), "error": cause, "trace": _places(error)}
        return json.dumps(entry, default=str)


def _places(error: BaseException) -> list[str]:
    frames = traceback.extract_tb(error.__traceback__)
    return [f"{'/'.join(PurePath(frame.filename).parts[-3:])}:{frame.lineno}" for frame in frames]


def configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json())
    # Only our own loggers follow the setting: at debug level, libraries log whole requests and replies.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("brain").setLevel(settings().log_level.upper())
