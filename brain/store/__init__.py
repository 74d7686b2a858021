"""PostgreSQL, which holds all truth, and Redis, which holds only what may vanish."""
