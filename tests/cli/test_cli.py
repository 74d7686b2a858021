import subprocess
import sys

from benchmarks.servers import free_port
from brain.demo.company import write_company


def test_three_commands_give_a_cited_pack(brain):
    write_company(brain.folder / "company")
    assert "in /acme." in brain.cli("register", "./company", "--space", "/acme").stdout
    assert brain.cli("understand").stdout.startswith("Understood")
    pack = brain.cli("context", "why did billing move to Kafka, and what does it cost?", "--tokens", 2000).stdout
    assert "billing-review.pdf, page 1" in pack
    assert "budget.xlsx, Infrastructure!A4:D4" in pack
    for command, shown in (
        (["sources"], "budget.xlsx"),
        (["search", "rent in Gdansk"], "$9,200"),
        (["sessions"], "Payments lead"),
        (["episodes", "--query", "hosting Kafka"], "kafka-planning.jsonl"),
        (["memory", "list"], "Tuesday"),
    ):
        assert shown in brain.cli(*command).stdout


def test_the_demo_runs_twice_in_a_space_of_its_own(brain):
    first, second = brain.cli_json("demo"), brain.cli_json("demo")
    assert {each["uri"].rpartition(".")[2] for each in first["evidence"]} == {"pdf", "xlsx", "jsonl"}
    assert len(second["evidence"]) == len(first["evidence"])
    assert {each["space"] for each in brain.owner.get("/artifacts")["artifacts"]} == {"/users/owner/demo"}


def test_wrong_usage_exits_2_and_a_failure_1(brain):
    assert "tokens" in brain.cli("context", "x", "--tokens", 5, status=2).stderr
    brain.cli("inspect", "0" * 32, "--locator", "{", status=2)
    assert "no artifact" in brain.cli("inspect", "0" * 32, "--locator", '{"lines":[1,1]}', status=1).stderr
    down = brain.cli("sources", status=1, BRAIN_URL=f"http://127.0.0.1:{free_port()}", BRAIN_TOKEN="x")
    assert "no brain answers" in down.stderr


def test_markup_and_terminal_codes_in_a_source_stay_text(brain):
    brain.load(brain.write("[bold]a\x1b[2J.md", "The [red]heron[/nothing] stood by the lake."))
    assert "[bold]a" in brain.cli("sources").stdout
    found = brain.cli("search", "heron").stdout
    assert "[red]heron[/nothing]" in found
    assert "\x1b" not in found


def test_login_saves_a_team_server(brain, tmp_path_factory):
    laptop = {"BRAIN_HOME": str(tmp_path_factory.mktemp("laptop"))}
    brain.cli("login", brain.url, stdin="brain_wrong\n", status=1, **laptop)
    brain.cli("login", brain.url, stdin=f"{brain.user('ana').token}\n", **laptop)
    assert brain.cli_json("whoami", **laptop)["user"] == "ana"
    assert brain.cli_json("status", **laptop) == {"url": brain.url, "running": True, "processes": []}
    brain.cli("logout", **laptop)
    assert not brain.cli_json("status", **laptop)["running"]


def test_the_cli_imports_nothing_heavy():
    heavy = "{'sqlalchemy', 'pydantic', 'numpy', 'rich', 'mcp', 'httpx2'}"
    code = f"import sys, brain.cli; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
