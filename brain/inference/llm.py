"""Ask an OpenAI-compatible chat endpoint, such as Ollama's, for a reply that fits a schema, or for a stream.

A thinking model can think for minutes, so it is asked not to. An endpoint that refuses that option is asked without it,
and any thoughts that come with a reply are dropped.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

import httpx2
from pydantic import BaseModel, Field, ValidationError

from brain.errors import Unavailable
from brain.inference.streaming import ToolCall, read_chunks, split_events
from brain.settings import settings

MAX_REPLY_BYTES = 2**20
MAX_STREAM_BYTES = 2**23  # every word comes in an event of its own
MAX_WAIT_SECONDS = 20

_NO_THINKING: dict[str, object] = {"reasoning_effort": "none"}

Reply = TypeVar("Reply", bound=BaseModel)
Message = dict[str, object]


class NoReply(Unavailable):
    """The message is a short cause, and holds nothing that was sent or received."""

    def __init__(self, cause: str, *, may_pass: bool = True, wait: float = 0) -> None:
        super().__init__(cause)
        self.may_pass = may_pass
        self.wait = wait


class BadReply(NoReply):
    """The endpoint works, but what it said does not fit the schema."""


class _BadRequest(NoReply):
    pass


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None

    @property
    def answer(self) -> str:
        """Held to a schema, a thinking model may never close its thoughts, and Ollama then files its answer there."""
        text = (self.content or self.reasoning or "").strip()
        if not text.startswith("{"):
            text = text.split("</think>", 1)[-1].strip()
        return text.removeprefix("```json").strip("`")


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


@dataclass(frozen=True)
class Chat:
    url: str
    """The base of the API, such as `http://localhost:11434/v1`."""
    model: str
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 60
    attempts: int = 3
    backoff: float = 1

    def ask(self, instructions: str, data: str, schema: type[Reply]) -> Reply:
        for attempt in range(self.attempts - 1):
            try:
                return self._ask_once(instructions, data, schema)
            except NoReply as failure:
                if not failure.may_pass:
                    raise
                time.sleep(min(max(failure.wait, self.backoff * 2**attempt), MAX_WAIT_SECONDS))
        return self._ask_once(instructions, data, schema)

    def _ask_once(self, instructions: str, data: str, schema: type[Reply]) -> Reply:
        shape = {"name": schema.__name__, "strict": True, "schema": schema.model_json_schema()}
        request = {
            "model": self.model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": data}],
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        try:
            completion = _Completion.model_validate_json(self._post_without_thinking(request))
            return schema.model_validate_json(completion.choices[0].message.answer)
        except ValidationError:
            raise BadReply("the reply did not fit the schema") from None

    def stream(self, messages: Sequence[Message], tools: Mapping[str, type[BaseModel]]) -> Iterator[str | ToolCall]:
        """The reply's text as it comes, and then the tools that it calls. A tool is described by its arguments."""
        request = {"model": self.model, "messages": messages, "stream": True}
        offered = [_describe_tool(name, arguments) for name, arguments in tools.items()]
        for options in ({"tools": offered} | _NO_THINKING, {"tools": offered}) if offered else (_NO_THINKING,):
            with suppress(_BadRequest):  # not every model can call tools either
                yield from self._stream_once(request | options)
                return
        yield from self._stream_once(request)

    def _stream_once(self, request: object) -> Iterator[str | ToolCall]:
        with self._open(request) as response:
            body = self._read(response)
            try:
                yield from read_chunks(split_events(body) if _is_stream(response) else [b"".join(body)])
            except ValidationError:
                raise BadReply("the reply was not a chat completion") from None

    def _post_without_thinking(self, request: Mapping[str, object]) -> bytes:
        with suppress(_BadRequest):
            return self._post({**request, **_NO_THINKING})
        return self._post(request)

    def _post(self, request: object) -> bytes:
        with self._open(request) as response:
            return b"".join(self._read(response))

    @contextmanager
    def _open(self, request: object) -> Iterator[httpx2.Response]:
        """Redirects are not followed, so text goes only to the address that was configured."""
        url = f"{self.url.rstrip('/')}/chat/completions"
        headers = {"Authorization": f"Bearer {self.api_key}"} if self.api_key else {}
        try:
            with httpx2.stream("POST", url, json=request, headers=headers, timeout=self.timeout) as response:
                _check(response)
                yield response
        except httpx2.TimeoutException:
            raise NoReply("the endpoint timed out") from None
        except (httpx2.HTTPError, httpx2.InvalidURL):
            raise NoReply("the endpoint could not be reached") from None

    def _read(self, response: httpx2.Response) -> Iterator[bytes]:
        size, deadline = 0, time.monotonic() + self.timeout
        for chunk in response.iter_bytes():
            size += len(chunk)
            if size > (MAX_STREAM_BYTES if _is_stream(response) else MAX_REPLY_BYTES):
                raise BadReply("the reply was too long")
            if time.monotonic() > deadline:
                raise NoReply("the endpoint timed out")
            yield chunk


def configured_chat(*, attempts: int = 3) -> Chat | None:
    """The user's own model, if there is one. The caller keeps from it what is above `BRAIN_LLM_CEILING`."""
    url, model, key = settings().llm_url, settings().llm_model, settings().llm_api_key
    return Chat(url, model, key.get_secret_value() if key else None, attempts=attempts) if url and model else None


def _describe_tool(name: str, arguments: type[BaseModel]) -> dict[str, object]:
    schema = arguments.model_json_schema()
    return {"type": "function", "function": {"name": name, "description": arguments.__doc__, "parameters": schema}}


def _is_stream(response: httpx2.Response) -> bool:
    return "text/event-stream" in response.headers.get("Content-Type", "")


def _check(response: httpx2.Response) -> None:
    if not response.is_success:
        wait = response.headers.get("Retry-After", "")
        failure = _BadRequest if response.status_code in {400, 422} else NoReply
        raise failure(
            f"the endpoint answered HTTP {response.status_code}",
            may_pass=response.status_code in {408, 429} or response.is_server_error,
            wait=float(wait) if wait.isdecimal() else 0,
        )
