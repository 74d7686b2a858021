"""Queries that point at their answer by a date, a name or a phrase, and searches that are narrowed."""

from tests.harness import quotes

TOPICS = {"2025-02-05": "pager rotas", "2025-06-11": "disk quotas", "2026-04-22": "badge printers"}
RECORD = "# {}\n\n## Status\n\n{}\n\n## Context\n\nWe patch three hosts by hand.\n\n## Decision\n\n{}\n"


def test_dates_names_and_versions_choose_the_document(brain):
    def best(query, **options):
        return brain.search(query, limit=1, **options)[0]

    for day, topic in TOPICS.items():
        brain.write(f"minutes/{day}-operations.md", f"# Operations meeting\n\nThe group discussed {topic}.")
    brain.write("minutes/2026-05-01-board.md", "# Board meeting\n\nThe group discussed operations and dividends.")
    brain.write("minutes/template.md", "# Operations meeting\n\nThe group discussed nothing.")
    brain.write("adr/0024-cache.md", RECORD.format("Cache", "Accepted", "Sessions are cached in Memcached."))
    brain.write("adr/0025-again.md", RECORD.format("Hosting", "Supersedes ADR 24", "We cache sessions in Valkey."))
    for number in range(1, 4):
        brain.write(f"travel-v{number}.md", f"# Travel\n\nThe hotel limit is 1{number}0 euros a night.")
    brain.write("travel-v4.md", "# Travel\n\nStaff may spend up to 190 euros a night on a hotel.")
    steps = "".join(f"## 2022-06-02 1{hour}:00\n\nThe shop is still down.\n\n" for hour in range(9))
    brain.write("2022-06-02-outage.md", f"# Outage\n\n## Summary\n\nA quota was used up.\n\n{steps}")
    weeks = ("2025-03-03", "fonts"), ("2025-03-17", "icons"), ("2025-03-10", "colours")
    sections = "".join(f"## {day}\n\nThe designers chose {topic}.\n\n" for day, topic in weeks)
    brain.write("design.md", f"# Design sync\n\nAuthor: Ana Silva\n\n{sections}")
    brain.load(brain.folder)

    assert "icons" in best("What did the designers choose at the last sync?")["quote"]
    assert "colours" in best("What did the designers choose at the last sync?", as_of="2025-03-12")["quote"]
    assert best("designers", author="silva", until="2025-03-09")["time"].startswith("2025-03-03")
    assert "badge" in best("What was discussed at the last operations meeting?")["quote"]
    assert "dividends" in best("What was discussed at the last meeting?")["quote"]
    assert "pager" in best("What was discussed at the first operations meeting?")["quote"]
    assert "disk" in best("What was discussed at the last operations meeting of 2025?")["quote"]
    assert "disk" in best("What did operations discuss in June 2025?")["quote"]
    assert "pager" in best("What did operations discuss in February?")["quote"]
    assert "A quota was used up." in quotes(brain.search("What took the shop down in June 2022?", limit=9))
    assert "Valkey" in best("What does ADR 25 say?")["quote"]
    assert "Memcached" in best("What does ADR-0024 say?")["quote"]
    assert "Valkey" in best("Where are sessions cached?")["quote"]
    assert "120" in best("What is the hotel limit in travel-v2.md?")["quote"]
    current, *others = brain.search("What is the hotel limit?")
    assert ("190" in current["quote"], current["older_versions"]) == (True, 3)
    assert not any("euros" in quote for quote in quotes(others))

    found = brain.search("discussed", since="2025-06", until="2026-04-22")
    assert sorted(result["time"][:10] for result in found) == ["2025-06-11", "2026-04-22"]
    text = brain.pack("What did the operations group discuss?", since="2025-06", until="2025")["text"]
    assert [topic for topic in TOPICS.values() if topic in text] == ["disk quotas"]
    text = brain.pack("What does ADR 24 say?")["text"]
    assert ("Memcached" in text, "undated, superseded by 0025-again.md" in text) == (True, True)
    assert best("nothing", path="minutes/t*.md")["dated_by"] == "modified"


def test_words_are_found_as_typed_and_only_among_what_may_be_read(brain):
    def grep(text, **options):
        found = brain.owner.post("/search", query=text, exact=True, **options)
        return quotes(found["results"]), found["stopped_early"]

    sections = [f"Control change {number} is logged." for number in range(4)]
    sections.append("Each release, however small, is noted by the duty manager and goes through **change**\ncontrol.")
    brain.register(brain.write("steps.md", "".join(f"## {at}\n\n{text}\n\n" for at, text in enumerate(sections))))
    brain.register(brain.log("chat.jsonl", ("Ana", "The key is to be kept."), ("Ben", "The key is lost.")))
    brain.load(brain.write("people.csv", "Name,Extension\nEva Gardner,1\nSiobhan Gallagher,4416\n"), "/hr")

    assert "duty manager" in brain.search('"change control"')[0]["quote"]
    assert grep("CONTROL  change", limit=2) == (sections[:2], True)
    assert grep("change 3 is") == ([sections[3]], False)
    assert grep("is logged change") == grep("ontrol") == ([], False)
    assert grep("to be") == (["The key is to be kept."], False)
    assert grep("key", author="ben")[0] == quotes(brain.search("key", author="ben")) == ["The key is lost."]
    assert grep("key", until="2026-03-03") == grep("key", kind="document") == ([], False)
    assert "4416" in brain.cli("grep", "gallagher", "--path", "*.csv").stdout

    mended = brain.owner.post("/search", query="Galagher")
    assert (mended["corrections"], "4416" in mended["results"][0]["quote"]) == ({"Galagher": "Gallagher"}, True)
    assert brain.owner.post("/search", query="who are our Manacer contacts?")["corrections"] == {}
    assert brain.user("ana", read="/acme").post("/search", query="Galagher")["corrections"] == {}
