"""The typed values in a sentence, in a form in which "two weeks" equals "14 days". It needs no model or database.

>>> read("Logs are kept for two weeks.").values == read("We retain logs for 14 days.").values
True
"""

from brain.claims.values.reading import Reading, clashes, read, unmatched
from brain.claims.values.value import Kind, Value

__all__ = ["Kind", "Reading", "Value", "clashes", "read", "unmatched"]
