"""Who is calling, what they may do, and the two transactions that every use case runs in."""
