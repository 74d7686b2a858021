"""The calls that programs make most, with types. `get` and `post` reach the rest of the API."""

from collections.abc import Sequence
from datetime import datetime
from typing import cast

from brain.client.replies import Citation, Locator, Pack, Proposed, Verification
from brain.client.transport import Client


class Brain(Client):
    def context(
        self,
        task: str,
        *,
        tokens: int | None = None,
        space: str | None = None,
        as_of: datetime | str | None = None,
        strict: bool = False,
        project: str | None = None,
    ) -> Pack:
        """A cited pack for a task. Its `text` is ready for a prompt, unless it has `abstained`."""
        pack = self.post("/context", task=task, tokens=tokens, space=space, as_of=as_of, strict=strict, project=project)
        return cast(Pack, pack)

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        space: str | None = None,
        as_of: datetime | str | None = None,
        **filters: datetime | str,
    ) -> list[Citation]:
        """The passages that match a query, best first. The filters are path, kind, author, since and until."""
        found = self.post("/search", query=query, limit=limit, space=space, as_of=as_of, **filters)
        return cast(list[Citation], found["results"])

    def inspect(self, artifact_id: str, locator: Locator) -> Citation:
        """Read a source at a locator."""
        return cast(Citation, self.post("/inspect", artifact_id=artifact_id, locator=locator))

    def verify(self, claim: str, *, space: str | None = None, when: datetime | str | None = None) -> Verification:
        """Whether the evidence bears a claim out."""
        return cast(Verification, self.post("/verify", claim=claim, space=space, when=when))

    def propose(
        self, statement: str, *, evidence: Sequence[Citation] = (), type: str | None = None, space: str | None = None
    ) -> Proposed:
        """Add a memory. Without evidence, it is kept as the caller's own statement."""
        cited = [{key: citation[key] for key in ("artifact_id", "locator", "quote")} for citation in evidence]
        return cast(Proposed, self.post("/memories", statement=statement, evidence=cited, type=type, space=space))
