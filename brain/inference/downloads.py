"""Fetch a model in the background when it is first needed, for work that can go on without it."""

import logging
import os
import time
from threading import Lock, Thread

from brain.errors import Unavailable
from brain.inference.cache import converted, is_cached

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 20
RETRY_SECONDS = 600


class _Download(Thread):
    def __init__(self, model: str) -> None:
        super().__init__(daemon=True)
        self.model = model
        self.began = time.monotonic()

    @property
    def age(self) -> float:
        return time.monotonic() - self.began

    def run(self) -> None:
        try:
            converted(self.model)
        except Unavailable as error:
            log.warning("a model could not be fetched", extra={"fields": {"cause": str(error)}})


_downloads: dict[str, _Download] = {}
_locks: dict[str, Lock] = {}
os.register_at_fork(after_in_child=_downloads.clear)
os.register_at_fork(after_in_child=_locks.clear)


def obtain(model: str, patience: float | None = PATIENCE_SECONDS) -> bool:
    """Whether the model can be used. Waits until its download is `patience` seconds old, or with None, has ended."""
    if is_cached(model):
        return True
    with _locks.setdefault(model, Lock()):
        download = _downloads.get(model)
        if download is None or (not download.is_alive() and download.age > RETRY_SECONDS):
            download = _downloads[model] = _Download(model)
            download.start()
    download.join(None if patience is None else max(patience - download.age, 0))
    return is_cached(model)
