"""Keep the sketches of a part's vectors up to date. `brain.retrieval.sketches` has their format, and reads them."""

from collections.abc import Iterable

from sqlalchemy import Integer, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from brain.index.editions import renew_editions
from brain.index.postings import BLOCK


def update_blocks(db: Session, part_id: int, ordinals: Iterable[int]) -> None:
    """Bring the blocks that hold these ordinals up to date with their vectors."""
    blocks = sorted({ordinal // BLOCK for ordinal in ordinals})
    db.execute(select(func.draw_sketches(part_id, literal(blocks, ARRAY(Integer)))))
    renew_editions(db, [part_id])
