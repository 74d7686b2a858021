"""The garbage collector's setting, for the brain's own processes."""

import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    """By default it runs every few hundred objects, and takes a quarter of the time of importing or reading rows."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
