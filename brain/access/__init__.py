"""Who is calling, what they may do, the two transactions that every use case runs in, and their ledger."""
