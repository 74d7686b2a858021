"""What must be known of a converted model to feed it and to read its output."""

from pydantic import BaseModel


class Manifest(BaseModel, frozen=True):
    max_tokens: int
    labels: tuple[str, ...]
    """A classifier's outputs, in order. An embedding model has none."""
    pools_first_token: bool
    query_prefix: str
    passage_prefix: str
