"""Turn bytes into passages, and a locator back into its text. There is no database here.

`registry` is the way in. A reader in `documents`, `tables` or `conversations` gives the `blocks` of a file in sections,
and `chunking` cuts those into passages.
"""
