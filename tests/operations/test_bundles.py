import hashlib
import io
import json
import random
import stat
from zipfile import ZipFile

import pytest
from sqlalchemy import inspect

from brain.access.owner import ensure_owner
from brain.client.bundles import BundleClient
from brain.client.uploads import Upload, Uploader
from brain.errors import LARGEST_REQUEST, Conflict, Forbidden, Invalid, Unauthenticated
from brain.operations.bundles.archive import Bundle
from brain.operations.bundles.export import LEFT_OUT
from brain.store.postgres import transaction
from tests.conftest import _empty
from tests.connectors.fake_secrets import TOKEN
from tests.harness import quotes
from tests.ingest.states import HERON, RULE, content, sql

OWN_RECORDS = {"ledger", "tokens"}


def exported(client, **options):
    BundleClient(client.url, client.token).download(file := io.BytesIO(), **options)
    return file.getvalue()


def imported(client, data, **options):
    return BundleClient(client.url, client.token).upload(io.BytesIO(data), **options)


def start_afresh(brain):
    _empty()
    ensure_owner(brain.home)


def checksums(data):
    tables = Bundle(io.BytesIO(data)).manifest.tables
    return {each.name: each.sha256 for each in tables if each.name not in {*OWN_RECORDS, "policy_version"}}


def rewritten(data, edit):
    """`edit` changes the manifest and the members in place."""
    with ZipFile(io.BytesIO(data)) as old, ZipFile(file := io.BytesIO(), "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        edit(manifest := json.loads(members["manifest.json"]), members)
        for name, member in (members | {"manifest.json": json.dumps(manifest)}).items():
            new.writestr(name, member)
    return file.getvalue()


def test_export_import_and_export_again_give_the_same_content(brain):
    brain.log("docs/talk.jsonl", ("Ana", "How long do refunds take?\tTell\\me."), ("Ben", RULE))
    brain.workbook("docs/budget.xlsx", Costs=[("Item", "Cost"), ("Kafka", 4200)])
    brain.register(copied := brain.write("copied.md", HERON), snapshot=True)
    brain.register(brain.write("noise.bin", random.Random(0).randbytes(LARGEST_REQUEST + 1)), snapshot=True)
    brain.load(brain.folder / "docs")
    ana = brain.user("ana", read="/acme")
    brain.owner.post("/memories", statement="Deploys are on Tuesday.", space="/acme")
    [candidate] = brain.owner.get("/memories", mode="candidate")["memories"]
    brain.owner.post("/memories/review", ids=[candidate["id"]], verdict="approve")
    copied.unlink()

    def seen():
        return brain.search("heron refunds Kafka", ana), ana.get("/memories"), ana.get("/episodes"), content()

    before, head = seen(), brain.owner.get("/audit/verify")["head"]
    brain.cli("export", file := brain.folder / "brain.zip", "--snapshots")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "--force" in brain.cli("export", file, status=1).stderr
    assert len(brain.owner.get("/audit", event="export")["entries"]) == 1
    with transaction() as db:
        every_table = set(inspect(db.connection()).get_table_names()) - {"alembic_version", *LEFT_OUT}
    assert {each.name for each in Bundle(io.BytesIO(file.read_bytes())).manifest.tables} == every_table

    start_afresh(brain)
    own_entries = {each["time"] for each in brain.owner.get("/audit")["entries"]}
    assert brain.cli_json("import", file, "--keep-tokens")["warnings"] == []
    assert checksums(exported(brain.owner, snapshots=True)) == checksums(file.read_bytes())
    assert seen() == before
    assert HERON in quotes(before[0])
    assert brain.owner.get("/audit/verify", head=head)["intact"]
    assert own_entries < {each["time"] for each in brain.owner.get("/audit")["entries"]}
    brain.load(brain.write("later.md", "Written afterwards."), "/new")
    assert brain.owner.post("/evaluate")["passed"]


def test_without_snapshots_and_at_other_paths_it_says_what_cannot_be_quoted(brain):
    brain.register(brain.write("old/copied.md", HERON), snapshot=True)
    brain.write("old/rule.md", RULE)
    upload = Upload(str(brain.write("laptop/sent.md", "Sent from a laptop.")), {"space": "/acme"}, [])
    [sent] = Uploader(brain.owner).send([upload])
    assert sent["id"]
    brain.load(brain.folder / "old")
    brain.owner.post("/memories", statement="Deploys are on Tuesday.", space="/acme")
    memories = {each["id"] for each in brain.owner.get("/memories")["memories"]}
    data = exported(brain.owner, snapshots=False)
    with ZipFile(io.BytesIO(data)) as archive:
        assert archive.read("tables/chunks.tsv").split(b"\\x")[-1].strip() == b"Deploys are on Tuesday.".hex().encode()
        assert archive.read("tables/chunks.tsv").count(b"\n") == 1

    start_afresh(brain)
    (brain.folder / "old").rename(brain.folder / "new")
    admin = brain.user("mover", admin="/")
    snapshots, uploads, admitted, _, moved = imported(admin, data)["warnings"]
    assert snapshots.startswith("Snapshots left out: 1.")
    assert uploads.startswith("Uploads left out: 1.")
    assert admitted.startswith("mover was not an admin")
    assert f"brain relink {(brain.folder / 'old').as_uri()}/ NEW" in moved
    assert admin.get("/audit/verify")["intact"]

    brain.owner.post("/relink", old=str(brain.folder / "old"), new=str(brain.folder / "new"))
    [sent] = Uploader(brain.owner).send([upload])
    assert sent["id"]
    brain.understand()
    assert {HERON, RULE, "Sent from a laptop."} < set(quotes(brain.search("heron refunds laptop")))
    assert {each["id"] for each in brain.owner.get("/memories")["memories"]} == memories


def test_a_token_that_was_revoked_after_the_export_does_not_work_again(brain):
    ana, old_owner = brain.user("ana", read="/acme"), brain.owner
    data = exported(brain.owner)
    brain.owner.delete(f"/tokens/{ana.get('/tokens')['tokens'][0]['id']}")
    start_afresh(brain)
    [warning] = imported(brain.owner, data)["warnings"]
    assert warning.startswith("Tokens revoked: 2,")
    for client in (ana, old_owner):
        with pytest.raises(Unauthenticated):
            client.get("/me")
    assert brain.token(user="ana").get("/me")["user"] == "ana"
    assert len(brain.owner.get("/audit", event="token.revoke")["entries"]) == 2


@pytest.mark.parametrize("options", [{}, {"keep_tokens": True}])
def test_a_brain_that_imports_its_own_bundle_keeps_its_tokens_and_its_revocations(brain, options):
    kept, revoked = brain.token(), brain.token()
    data = exported(brain.owner)
    brain.owner.delete(f"/tokens/{brain.owner.get('/tokens')['tokens'][-1]['id']}")
    assert imported(brain.owner, data, **options)["warnings"] == []
    assert kept.get("/me")["user"] == "owner"
    with pytest.raises(Unauthenticated):
        revoked.get("/me")


def test_a_bad_bundle_or_caller_is_refused_and_changes_nothing(brain):
    brain.load(brain.write("rule.md", RULE))
    data = exported(brain.owner)
    with pytest.raises(Conflict, match="has artifacts of its own"):
        imported(brain.owner, data + bytes(2 * LARGEST_REQUEST))
    for client in (brain.user("ana", read="/", write="/"), brain.token(ceiling="internal"), brain.token(agent=True)):
        for act in (exported, lambda client: imported(client, data)):
            with pytest.raises(Forbidden):
                act(client)

    def orphan(manifest, members):
        members["tables/parts.tsv"] = b""
        next(each for each in manifest["tables"] if each["name"] == "parts")["sha256"] = hashlib.sha256().hexdigest()

    start_afresh(brain)
    before, middle = checksums(exported(brain.owner)), len(data) // 3
    for bad, error, cause in [
        (b"", Invalid, "not a whole bundle"),
        (data[:-100], Invalid, "cut short"),
        (data[:middle] + bytes(200) + data[middle + 200 :], Invalid, "damaged"),
        (rewritten(data, lambda _, members: members.update({"tables/rules.tsv": b""})), Invalid, "rules does not"),
        (rewritten(data, lambda manifest, _: manifest.update(format=2)), Conflict, "format 2"),
        (rewritten(data, lambda manifest, _: manifest.update(revision="9999")), Conflict, "format 9999"),
        (rewritten(data, lambda manifest, _: manifest["tables"].pop()), Invalid, "not those of its format"),
        (rewritten(data, orphan), Invalid, "cannot be loaded"),
    ]:
        with pytest.raises(error, match=cause):
            imported(brain.owner, bad)
    assert checksums(exported(brain.owner)) == before


def test_a_credential_in_derived_text_stops_the_export_and_is_located(brain):
    id = brain.load(brain.log("talk.jsonl", ("Ana", "How long do refunds take?"), ("Ben", RULE)))
    brain.owner.post("/memories", statement="Deploys are on Tuesday.", space="/acme")
    sql(f"UPDATE assertions SET statement = 'Use {TOKEN}' WHERE author IS NULL")
    sql(f"UPDATE episodes SET commands = ARRAY['ls', 'login {TOKEN}']")
    sql(f"""UPDATE passages SET locator = locator || '{{"sheet": "{TOKEN}"}}' WHERE role IS NOT NULL""")
    sql(f"UPDATE chunks SET data = '{TOKEN}'")
    refusal = brain.cli("export", "brain.zip", status=1).stderr
    for place in ("assertions.statement", "episodes.commands", "passages.locator"):
        assert f"{place} of artifact {id}" in refusal
    assert "the text of artifact" in refusal
    assert TOKEN not in refusal
    assert [each.name for each in brain.folder.iterdir()] == ["talk.jsonl"]
