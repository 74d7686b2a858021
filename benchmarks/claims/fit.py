"""Fit the heads that weigh verdicts: `python -m benchmarks.claims.fit SET... [--write] [--home DIR]`.

Give it only sets whose licence allows commercial use, and name them in NOTICE. A set is a `corpus/` folder and a
`claims.jsonl`, whose lines have a `claim` and a `verdict`. The verdict `unsupported` is met by any but `supported`. A
claim with a `group` is asked only of that folder of the corpus. Its source is its group, or the folder of its `file`.
The short cases in `written.jsonl` are always added.

Each head is a logistic regression on readings. Any reading that would give a wrong verdict is a negative example. Of
those that would give the right one, the model's surest is a positive one.
The script prints how each set fares when the claims of each source are judged by
heads that were fitted on the other sources alone.
"""

import argparse
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from statistics import fmean

from benchmarks.bench import running
from benchmarks.regression import fit_head
from brain.access.caller import OWNER, Caller
from brain.access.transactions import reading
from brain.claims.stances import HEADS, Assessment, Reading
from brain.claims.statements import Stance
from brain.evidence.quotes import Quoter
from brain.inference.head import Head
from brain.retrieval.ranking import rank
from brain.verify.attribution import Status, attribute_statements
from brain.verify.findings import Findings, select_quotes
from brain.verify.statements import extract_statements
from brain.verify.verdicts import assess_premises, choose_readings, decide_verdict
from connectors.base import Passage

WRITTEN = Path(__file__).with_name("written.jsonl")
PENALTY = 0.1
FOLDS = 5
VERDICTS = {Stance.SUPPORTS: "supported", Stance.CONTRADICTS: "contradicted"}


@dataclass(frozen=True)
class Case:
    set: str
    source: str
    claim: str
    truth: str
    assessments: list[Assessment]

    def judge(self, heads: Mapping[Stance, Head]) -> str:
        return decide_verdict(found.stance for found in choose_readings(self.claim, self.assessments, heads).values())

    def is_right(self, verdict: str) -> bool:
        return verdict != "supported" if self.truth == "unsupported" else verdict == self.truth


def read_rows(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def space_of(folder: Path, row: Mapping[str, str]) -> str:
    return f"/{folder.name}/{row.get('group', '')}".rstrip("/")


def source_of(name: str, row: Mapping[str, str]) -> str:
    return str(PurePosixPath(name, row.get("group", ""), row.get("file", "-")).parent)


def collect(folder: Path) -> Iterator[Case]:
    for row in read_rows(folder / "claims.jsonl"):
        claim, source = row["claim"], source_of(folder.name, row)
        with reading(Caller(OWNER), space_of(folder, row)) as view:
            quoter = Quoter(view)
            quotes = select_quotes(rank(view, quoter, claim).hits)
            live = Findings(attribute_statements(view, quoter, claim, quotes)).select_statements(Status.LIVE)
        yield Case(folder.name, source, claim, row["verdict"], assess_premises(claim, live))


def collect_written() -> Iterator[Case]:
    for row in read_rows(WRITTEN):
        statements = extract_statements(Passage({"lines": [1, 1]}, row["source"], row.get("heading", "")), "")
        yield Case(
            "written",
            f"written/{zlib.crc32(row['source'].encode()) % FOLDS}",
            row["claim"],
            row["verdict"],
            assess_premises(row["claim"], statements),
        )


def select_examples(case: Case, head: Stance) -> Iterator[tuple[Reading, bool]]:
    """The head for support also weighs whether a premise would support the claim with another value."""
    readings = [found for assessment in case.assessments for found in assessment.readings if found.head == head]
    certainty = "entailment" if head == Stance.SUPPORTS else "contradiction"
    for stance, verdict in VERDICTS.items():
        rivals = [found for found in readings if found.stance == stance]
        if rivals and case.truth == verdict:
            yield max(rivals, key=lambda found: found.features[certainty]), True
        elif stance == Stance.SUPPORTS or case.truth != "unsupported":
            yield from ((found, False) for found in rivals)


def fit(cases: Sequence[Case]) -> dict[Stance, Head]:
    heads = {}
    for head in HEADS:
        examples = [example for case in cases for example in select_examples(case, head)]
        heads[head] = fit_head([found.features for found, _ in examples], [truth for _, truth in examples], PENALTY)
    return heads


def cross_validate(cases: Sequence[Case]) -> list[tuple[Case, str]]:
    sources = {case.source for case in cases}
    heads = {source: fit([case for case in cases if case.source != source]) for source in sources}
    return [(case, case.judge(heads[case.source])) for case in cases]


def report(judged: Sequence[tuple[Case, str]]) -> None:
    for name in dict.fromkeys(case.set for case, _ in judged):
        own = [(case, verdict) for case, verdict in judged if case.set == name]
        figures = {
            "right": fmean(case.is_right(verdict) for case, verdict in own),
            "wrong": fmean(verdict in VERDICTS.values() and not case.is_right(verdict) for case, verdict in own),
            "true claims supported": fmean(verdict == case.truth for case, verdict in own if case.truth == "supported"),
        }
        print(f"{name}, {len(own)} claims:", ", ".join(f"{label} {share:.3f}" for label, share in figures.items()))


def write_heads(cases: Sequence[Case]) -> None:
    for stance, head in fit(cases).items():
        HEADS[stance].write_text(head.model_dump_json(indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="Replace the heads that the package ships.")
    parser.add_argument("--home", type=Path, help="Keep the index here.")
    arguments = parser.parse_args()
    with running(arguments.home) as bench:
        for folder in arguments.sets:
            groups = {space_of(folder, row): row.get("group", "") for row in read_rows(folder / "claims.jsonl")}
            for space, group in groups.items():
                bench.client.post("/artifacts", uris=[str(folder.resolve() / "corpus" / group)], space=space)
        bench.wait(str(bench.client.post("/understand")["since"]))
        cases = [case for folder in arguments.sets for case in collect(folder)]
    cases += collect_written()
    report(cross_validate(cases))
    if arguments.write:
        write_heads(cases)


if __name__ == "__main__":
    main()
