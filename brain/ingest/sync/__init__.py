"""Follow registered folders as their files arrive, move and leave."""
