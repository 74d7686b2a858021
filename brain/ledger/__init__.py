"""The hash-chained record of every change and of everything served."""
