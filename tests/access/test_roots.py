import pytest

from brain.access.caller import Caller
from brain.errors import Forbidden
from brain.ingest.register.paths import Registration, register
from tests.harness import configured, quotes

OURS, THEIRS = "The heron stood by the lake.", "The heron earns 91,000 a year."


@pytest.fixture
def ana(brain):
    brain.write("shared/ours.md", OURS)
    brain.write("shared/hr/theirs.md", THEIRS)
    brain.write("private/theirs.md", THEIRS)
    brain.edit("bind_root", uri=str(brain.folder / "shared"), space="/acme")
    brain.edit("bind_root", uri=str(brain.folder / "shared/hr"), space="/hr")
    return brain.user("ana", read="/acme", write="/acme")


def test_a_writer_registers_under_their_root_and_no_deeper_one(brain, ana):
    [artifact] = brain.register(brain.folder / "shared", None, ana)
    assert (artifact["uri"].rpartition("/")[2], artifact["space"]) == ("ours.md", "/acme")
    brain.understand(ana)
    assert quotes(brain.search("heron", ana)) == [OURS]


def test_someone_elses_file_is_refused_by_any_route(brain, ana):
    (brain.folder / "shared/link.md").symlink_to(brain.folder / "private/theirs.md")
    refusals, outside = set(), ["private/theirs.md", "private/absent.md", "shared/../private/theirs.md"]
    for path in (*outside, "shared/link.md", "shared/hr/theirs.md"):
        for space in ("/users/ana", "/acme"):
            with pytest.raises(Forbidden, match=r"--snapshot.*brain root add") as refusal:
                brain.register(f"{brain.folder}/{path}", space, ana)
            refusals.add(str(refusal.value))
    assert len(refusals) == 1
    with pytest.raises(Forbidden, match="belong in /acme"):
        brain.register(brain.folder / "shared/ours.md", "/users/ana", ana)
    with pytest.raises(Forbidden):
        brain.register(brain.folder / "private", "/acme", brain.token(agent=True, allow=["write"]))


def test_the_path_is_checked_on_every_read(brain, ana):
    path = brain.folder / "shared/ours.md"
    brain.register(path, "/acme", ana)
    path.unlink()
    path.symlink_to(brain.folder / "private/theirs.md")
    [artifact] = brain.understand(ana)["artifacts"]
    assert (artifact["availability"], brain.search("heron", ana)) == ("forbidden", [])


def test_an_unbound_root_is_no_longer_read(brain, ana):
    brain.register(brain.folder / "shared/ours.md", "/acme", ana)
    brain.understand(ana)
    assert quotes(brain.search("heron", ana)) == [OURS]
    brain.cli("root", "remove", "shared")
    assert brain.search("heron", ana) == []


def test_brain_sources_binds_even_the_owner(brain, ana):
    def as_owner(name):
        return register(Caller("owner"), Registration(uris=[str(brain.folder / name)])).artifacts

    with configured(sources=brain.folder / "private"):
        assert as_owner("private")[0].outcome == "added"
        with pytest.raises(Forbidden, match="BRAIN_SOURCES"):
            as_owner("shared")
