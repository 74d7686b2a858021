"""Stream a bundle to or from the server."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPException, HTTPResponse
from typing import IO
from urllib.parse import urlsplit

from brain.client.transport import Client, Json
from brain.errors import Unavailable


class BundleClient(Client):
    def download(self, file: IO[bytes], *, snapshots: bool | None = None) -> None:
        query = "" if snapshots is None else f"?snapshots={snapshots}"
        with self._posting(f"/v1/export{query}") as response:
            if response.status != 200:
                self._decode(response.status, response.read())
            shutil.copyfileobj(response, file)

    def upload(self, file: IO[bytes], *, keep_tokens: bool = False) -> Json:
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        with self._posting(f"/v1/import?keep_tokens={keep_tokens}", file, size) as response:
            return self._decode(response.status, response.read())

    @contextmanager
    def _posting(self, path: str, body: IO[bytes] | None = None, size: int = 0) -> Iterator[HTTPResponse]:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Length": str(size), **self.headers}
        try:
            with closing(self._connect()) as connection:
                connection.request("POST", urlsplit(self.url).path.rstrip("/") + path, body, headers)
                yield connection.getresponse()
        except (OSError, HTTPException) as error:
            raise Unavailable(f"the bundle's transfer with {self.url} failed: {error}") from None
