"""Check the brain's promises, and measure it on the user's own questions."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from brain.cli import output
from brain.cli.bundles import LONG_TIMEOUT
from brain.cli.options import AsJson, Space, read_text
from brain.client import Client, Json, connect
from brain.errors import Invalid

app = Typer()

SHAPE = '{"question": "...", "source": "part of its path", "quote": "words in it"}, with a source, a quote or both'


@app.command()
def evaluate(
    questions: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help=f"Also measure recall. Each line is `{SHAPE}`.")
    ] = None,
    limit: Annotated[int, Option(min=1, max=100, help="How many results a question may take.")] = 10,
    space: Space = None,
    as_json: AsJson = False,
) -> None:
    """Read every source again, and check locators, memories, copies and the ledger. Exits 1 if a check fails."""
    asked = _read_questions(questions) if questions else []
    client = replace(connect(), timeout=LONG_TIMEOUT)
    report = client.post("/evaluate", space=space) | {"recall": _recall(client, asked, limit, space) if asked else None}
    output.show(report, as_json, _describe)
    if not report["passed"]:
        raise Exit(1)


def _read_questions(file: Path) -> list[Json]:
    with file.open("rb") as stream:
        lines = read_text(stream).split("\n")
    asked = [_question(line, f"{file}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]
    if not asked:
        raise Invalid(f"{file} has no questions")
    return asked


def _question(line: str, place: str) -> Json:
    try:
        fields = {name: json.loads(line).get(name, "").strip() for name in ("question", "source", "quote")}
    except (ValueError, AttributeError):
        fields = {}
    if not (fields.get("question") and (fields["source"] or fields["quote"])):
        raise Invalid(f"{place}: write {SHAPE}")
    return fields


def _recall(client: Client, asked: list[Json], limit: int, space: str | None) -> Json:
    def rank(question: Json) -> int | None:
        results = client.post("/search", query=question["question"], limit=limit, space=space)["results"]
        return next((place for place, cited in enumerate(results, 1) if _answers(cited, question)), None)

    ranks = [rank(question) for question in asked]
    found = list(filter(None, ranks))
    return {
        "limit": limit,
        "recall": len(found) / len(asked),
        "mean_reciprocal_rank": sum(1 / place for place in found) / len(asked),
        "questions": [question | {"rank": place} for question, place in zip(asked, ranks, strict=True)],
    }


def _answers(cited: Json, question: Json) -> bool:
    def holds(text: str, words: str) -> bool:
        return " ".join(words.casefold().split()) in " ".join(text.casefold().split())

    return holds(output.path(cited["uri"]), question["source"]) and holds(cited["quote"], question["quote"])


def _describe(report: Json) -> None:
    for check in report["checks"]:
        verdict = f"FAILED for {check['failed']:,}" if check["failed"] else "passed"
        output.say(f"{check['claim']}: {verdict} ({check['checked']:,} checked)", bold=bool(check["failed"]))
        for failure in check["failures"]:
            facts = [failure["id"], output.path(failure["uri"] or ""), failure["reason"]]
            output.say("  " + "  ".join(filter(None, facts)))
        if check["failed"]:
            output.say(f"  Mend it with: {check['remedy']}")
    if recall := report["recall"]:
        summary = "Recall at {limit}: {recall:.2f}. Mean reciprocal rank: {mean_reciprocal_rank:.2f}."
        output.say(summary.format_map(recall))
        for question in recall["questions"]:
            if question["rank"] is None:
                output.say(f"  Missed: {question['question']}")
