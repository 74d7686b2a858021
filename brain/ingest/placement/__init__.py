"""Which scope a file belongs in, and who may put it there."""
