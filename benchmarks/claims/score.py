"""Score the running brain on labelled claims: `python benchmarks/claims/score.py CLAIMS.jsonl [SPACE]`.

Each line of the file has a `claim` and its true `verdict`. A verdict is wrong if it is definite and false.
"""

import json
import sys
from pathlib import Path
from statistics import fmean

from brain.client.discovery import connect

DEFINITE = ("supported", "contradicted")


def main(path: str, space: str | None = None) -> None:
    client = connect()
    pairs = []
    for case in map(json.loads, Path(path).read_text().splitlines()):
        verdict = client.post("/verify", claim=case["claim"], space=space, depth=0)["verdict"]
        pairs.append((case["verdict"], verdict))
        if verdict != case["verdict"]:
            print(f"{verdict}, not {case['verdict']}: {case['claim']}", file=sys.stderr)
    accuracy = fmean(truth == verdict for truth, verdict in pairs)
    wrong = fmean(truth != verdict and verdict in DEFINITE for truth, verdict in pairs)
    print(json.dumps({"claims": len(pairs), "accuracy": round(accuracy, 3), "wrong": round(wrong, 3)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
