"""Have the optional language model reword a part's new memories and its episodes' titles, if the part may be sent.

An assertion keeps the id and key of its local wording. A model that words it differently next time therefore starts no
second memory, and one that is already stored is not sent again.
"""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from brain.episodes.drafts import EpisodeDraft
from brain.ingest.interpret.drafts import Extraction
from brain.memory.extraction.llm import Polisher
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import among

NOTE = "the language model's wording was not used"


def polish(
    db: Session, part: t.Part, extraction: Extraction, assertions: Sequence[t.Assertion]
) -> Sequence[EpisodeDraft]:
    """Rewords the assertions, which match the extraction's memories, and returns its episodes with new titles."""
    if (polisher := _polisher_for(db.get_one(t.Scope, part.scope_id))) is None:
        return extraction.episodes
    ids = [assertion.id for assertion in assertions]
    stored = set(db.scalars(select(t.Assertion.id).where(among(t.Assertion.id, ids))))
    new = [pair for pair in zip(assertions, extraction.memories, strict=True) if pair[0].id not in stored]
    statements = polisher.polish([draft for _, draft in new], extraction.passages)
    for (assertion, _), draft in zip(new, statements.drafts, strict=True):
        assertion.statement, assertion.because = draft.statement, draft.because
    titles = polisher.polish(extraction.episodes, extraction.passages)
    _report(part, statements.reasons + titles.reasons)
    return titles.drafts


def _polisher_for(scope: t.Scope) -> Polisher | None:
    url, model, key = settings().llm_url, settings().llm_model, settings().llm_api_key
    if not (url and model) or scope.classification.level > settings().llm_ceiling.level:
        return None
    return Polisher(url, model, key.get_secret_value() if key else None)


def _report(part: t.Part, fallbacks: Counter[str]) -> None:
    others = [note for note in part.notes if not note.startswith(NOTE)]
    part.notes = others + [f"{NOTE} for {count}: {cause}" for cause, count in sorted(fallbacks.items())]
