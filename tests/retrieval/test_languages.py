from collections import Counter

import pytest

from brain import inference
from brain.access.caller import OWNER, Caller
from brain.errors import Unavailable
from brain.inference import cache, downloads, models
from brain.ingest.embed import embed_next_slice
from brain.ingest.read.revisions import index
from brain.operations.reindex import resume_embedding
from brain.operations.upgrade import upgrade
from brain.packs.context import context
from brain.packs.views import ContextRequest
from brain.retrieval import languages
from brain.retrieval.languages import NOT_DOWNLOADED, language_of
from brain.retrieval.ranking import RELEVANT, relevances
from brain.settings import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER
from brain.text.languages import detect_language, main_language
from tests.harness import eventually, quotes
from tests.ingest.states import sql

LEAVE = "Alle Beschäftigten haben Anspruch auf dreißig Tage bezahlten Urlaub im Jahr."
CANTEEN = "Die Kantine ist von Montag bis Freitag zwischen elf und vierzehn Uhr geöffnet."
PARKING = "Visitors leave their cars in the garage behind the main building."
OTHERS = ["Backups run every night.", "Invoices are paid monthly.", "Employees get a new laptop every third year."]
ABOUT_LEAVE = "How much paid holiday do employees get?"
ABOUT_PARKING = "Wo können Besucher ihre Autos abstellen?"
MULTILINGUAL = {MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER}


@pytest.mark.parametrize(
    ("query", "language"),
    [
        (ABOUT_PARKING, "de"),
        ("¿Cuántos días de vacaciones tengo?", "es"),
        ("Сколько дней отпуска положено?", "ru"),
        ("출장비는 언제까지 정산합니까", "ko"),
        ("출장비", "ko"),
        ("de facto standard", "en"),
        ("ad hoc sql", "en"),
        ("Jürgen Köhler, Düsseldorf", "en"),
        ("Who is Jürgen Köhler?", "en"),
        ("kubectl rollout undo deploy/api", "en"),
        ("\ud800 ???", "en"),
        ("", "en"),
    ],
)
def test_names_and_jargon_do_not_make_a_query_foreign(query, language):
    assert language_of(query) == language


def test_a_document_is_foreign_if_a_good_part_of_it_is():
    assert detect_language(LEAVE) == "de"
    assert detect_language("Name: Jürgen Köhler | Stadt: Düsseldorf | Mail: koehler@beispiel.de") == "en"
    assert detect_language("发布顺序如下 2.1.0-alpha -> 2.1.0-beta.1 -> 2.1.0-rc.1 -> 2.1.0-rc.2 -> 2.1.0") != "en"
    assert detect_language("Please send the signed contract to 山田太郎 in our Tokyo office.") == "en"
    assert main_language({"en": 700, "de": 200, "fr": 100}) == "de"
    assert main_language({"en": 950, "de": 50}) == main_language({}) == "en"


def test_a_translated_question_tells_an_answer_from_other_text_by_the_same_bars():
    texts = [PARKING, OTHERS[0]]
    english, german = relevances("Where can visitors leave their cars?", texts), relevances(ABOUT_PARKING, texts)
    for answer, other in (english, german):
        assert answer > 4 > RELEVANT > other


def write_english(brain):
    for number, text in enumerate([PARKING, *OTHERS]):
        path = brain.write(f"english/{number}.md", text)
    return path.parent


def vectors():
    return Counter(model for (model,) in sql("SELECT model FROM vectors"))


def test_questions_cross_languages_and_only_their_readers_pay_for_it(brain, monkeypatch):
    brain.register(write_english(brain))
    brain.write("german/a.md", CANTEEN)
    brain.load(brain.write("german/b.md", LEAVE).parent, "/berlin")
    brain.user("ana", read="/acme")
    assert vectors() == {DEFAULT_EMBEDDER: 4, MULTILINGUAL_EMBEDDER: 2}

    used, load = set(), models._network
    monkeypatch.setattr(models, "_network", lambda name: used.add(name) or load(name))
    context(Caller("ana"), ContextRequest(task=ABOUT_LEAVE))
    assert DEFAULT_EMBEDDER in used
    assert not used & MULTILINGUAL

    for user, question, answer in [(OWNER, ABOUT_LEAVE, LEAVE), ("ana", ABOUT_PARKING, PARKING)]:
        pack = context(Caller(user), ContextRequest(task=question))
        assert (pack.evidence[0].quote, pack.abstained, pack.warnings) == (answer, False, [])
    assert used > MULTILINGUAL


def test_without_the_models_words_work_and_vectors_follow_by_themselves(brain, monkeypatch):
    def refuse(name):
        attempts.append(name)
        raise Unavailable("there is no network")

    attempts = []
    [artifact] = brain.register(brain.write("b.md", LEAVE))
    with monkeypatch.context() as offline:
        for module in (downloads, languages):
            offline.setattr(module, "is_cached", lambda name: name not in MULTILINGUAL and cache.is_cached(name))
        offline.setattr(downloads, "converted", refuse)
        offline.setattr(downloads, "_downloads", {})
        index(artifact["id"])
        assert not embed_next_slice(artifact["id"])
        pack = context(Caller(OWNER), ContextRequest(task="Wie viele Tage bezahlten Urlaub gibt es im Jahr?"))
        assert pack.evidence[0].quote == LEAVE
        assert NOT_DOWNLOADED in pack.warnings
        assert sorted(attempts) == sorted(MULTILINGUAL)

    # A statement as an earlier version stored it.
    brain.owner.post("/memories", statement=PARKING, space="/acme")
    brain.owner.post("/memories", statement=CANTEEN, space="/acme")
    statements = "SELECT parts.id FROM parts JOIN artifacts ON artifacts.id = artifact_id WHERE root = 'brain://'"
    sql(f"UPDATE parts SET language = 'en', languages = '{{}}' WHERE id IN ({statements})")
    sql(f"UPDATE vectors SET model = '{inference.embedder().name}' WHERE part_id IN ({statements})")
    upgrade()
    resume_embedding()
    eventually(lambda: vectors() == {DEFAULT_EMBEDDER: 1, MULTILINGUAL_EMBEDDER: 2})
    eventually(lambda: sql("SELECT count(*) FROM parts WHERE awaits_vectors") == [(0,)])
    assert quotes(brain.search(ABOUT_LEAVE))[0] == LEAVE
