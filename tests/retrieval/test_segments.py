import random
from types import SimpleNamespace

import numpy as np

from brain.access.caller import OWNER, Caller
from brain.lookup.search import Search, search
from brain.retrieval import corpus, postings
from brain.retrieval.corpus import Editions
from brain.retrieval.segments import Segments


def test_any_reader_gets_the_current_edition_of_each_of_their_parts_and_no_other():
    chance, current, segments, loaded = random.Random(1), dict.fromkeys(range(200), 0), Segments(), []

    def load(parts):
        loaded.extend(parts)
        return np.array([part << 32 | current[part] for part in parts])

    readers = [range(200), range(120), range(60, 150), range(0, 200, 3)]
    for edition in range(1, 400):
        current[chance.randrange(200)] = edition
        parts = np.array(chance.choice(readers))
        editions = Editions(parts, np.array([current[part] for part in parts]))
        shares = segments.cover(SimpleNamespace(editions=editions), load)
        given = np.concatenate([share.contents[share.pick(share.contents)] for share in shares])
        assert sorted(given) == list(parts << 32 | editions.numbers)
    assert len(segments.kept) < 12
    assert len(loaded) < 400 * 20


def test_a_large_corpus_finds_what_a_small_one_does_after_each_change(brain, monkeypatch):
    monkeypatch.setattr(postings, "COMMON", 1)
    brain.user("ana", read="/acme")

    def find(user, largest_small):
        monkeypatch.setattr(corpus, "LARGEST_SMALL", largest_small)
        return search(Caller(user), Search(query="kiln firing")).results

    def count_found():
        found = {user: find(user, 0) for user in (OWNER, "ana")}
        assert found == {user: find(user, 1000) for user in found}
        return [sum("kiln" in result.quote for result in results) for results in found.values()]

    brain.load(brain.write("kiln.md", "The kiln is fired on Mondays."))
    assert count_found() == [1, 1]
    hidden = brain.load(brain.write("costs.md", "Firing the kiln costs 40 euros."), "/hr")
    assert count_found() == [2, 1]
    brain.load(brain.write("kiln.md", "The glaze dries on Mondays."))
    assert count_found() == [1, 0]
    brain.owner.post(f"/artifacts/{hidden}/move", space="/acme")
    assert count_found() == [1, 1]
