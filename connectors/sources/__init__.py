"""Sources hold items, tell what has changed, and may say who can read each. There is no database here.

`base` is the interface, `permissions` and `errors` are its vocabulary, and `kinds` finds the services that implement
it. The folders and buckets in `files` implement it too.
"""
