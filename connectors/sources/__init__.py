"""Live sources: services that hold items, tell what has changed, and say who may read each. There is no database here.

`base` is the interface, `permissions` and `errors` are its vocabulary, and `kinds` finds the classes that implement it.
"""
