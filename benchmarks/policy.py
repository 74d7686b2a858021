"""What permission costs: `python -m benchmarks.policy`.

With 2,000 spaces, 10,000 rules, 200 users and 50 nested groups, it times deciding what a caller may read, against a
whole search by the same caller over the demo's files.
"""

import random
import statistics

from benchmarks.bench import running, seconds_of
from brain.access.authentication import authenticate
from brain.access.transactions import reading
from brain.client import Client
from brain.demo.company import QUESTION, write_company

SPACES, RULES, USERS, GROUPS = 2000, 10_000, 200, 50
MEASURED_USERS = 20


def policy_file(owner: str) -> str:
    chance = random.Random(1)
    spaces = ["/acme"]
    while len(spaces) < SPACES:
        spaces.append(f"{chance.choice(spaces[:200])}/s{len(spaces)}")
    subjects = [*(f"user:u{n}" for n in range(USERS)), *(f"group:g{n}" for n in range(GROUPS))]
    rules = {"allow group:everyone read /acme", *(f"allow user:{owner} {action} /" for action in ("write", "admin"))}
    while len(rules) < RULES:
        effect = chance.choices(["allow", "deny"], [9, 1])[0]
        action = chance.choice(["read", "write", "review"])
        rules.add(f"{effect} {chance.choice(subjects)} {action} {chance.choice(spaces[1:])}")
    members = {n: [f"user:u{u}" for u in chance.sample(range(USERS), 12)] for n in range(GROUPS)}
    return "\n".join(
        [
            f"users: {{{', '.join(f'u{n}: ' for n in range(USERS))}}}",
            "groups:",
            *(f"  g{n}: [{', '.join(users + [f'group:g{n // 2}'] * (n > 0))}]" for n, users in members.items()),
            "spaces:",
            *(f"  {space}: {'sealed' if n % 20 == 19 else 'open'}" for n, space in enumerate(spaces)),
            "rules:",
            *(f"- {rule}" for rule in sorted(rules)),
        ]
    )


def main() -> None:
    with running() as bench:
        owner = bench.client
        owner.post("/policy", edits=[{"op": "apply", "text": policy_file(owner.get("/me")["user"])}])
        bench.execute("INSERT INTO scopes (space, classification) SELECT path, 'internal' FROM spaces")
        write_company(bench.folder)
        bench.load(bench.folder, "/acme")
        tokens = [owner.post("/tokens", user=f"u{n}")["token"] for n in range(MEASURED_USERS + 1)]

        def decide(token: str) -> None:
            with reading(authenticate(token)):
                pass

        def search(token: str) -> None:
            Client(owner.url, token).post("/search", query=QUESTION)

        print(f"loading a changed policy, once a process: {seconds_of(decide, tokens.pop()) * 1000:.0f} ms")
        steps = {"a caller's first decision": decide, "later decisions": decide, "warming": search, "a search": search}
        for label, step in steps.items():
            print(f"{label}: {statistics.median(seconds_of(step, token) for token in tokens) * 1000:.1f} ms")


if __name__ == "__main__":
    main()
