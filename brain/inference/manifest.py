"""What must be known of a converted model to feed it and to read its output."""

from pydantic import BaseModel

INPUTS = {
    "ids": "ids",
    "types": "types",
    "positions": "positions",
    "input_ids": "ids",
    "token_type_ids": "types",
    "position_ids": "positions",
    "attention_mask": "mask",
}
"""What to give each input that a graph may have, by its name in the graphs built here or in Hugging Face's exports."""


class Manifest(BaseModel, frozen=True):
    max_tokens: int
    labels: tuple[str, ...]
    """A classifier's outputs, in order. An embedding model has none."""
    pools_first_token: bool
    pools_last_token: bool = False
    query_prefix: str
    passage_prefix: str
