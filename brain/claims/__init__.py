"""How two statements bear on each other. It reads no source and no table.

`relations` says whether two memories are the same or conflict. `stances` says whether evidence supports or contradicts
a claim.
"""
