"""What a SCIM request costs in a company of 5,000 people: `python -m benchmarks.provisioning`."""

import statistics
from itertools import count

import httpx2

from benchmarks.bench import running, seconds_of

USERS = 5000
RUNS = 5
CORE = "urn:ietf:params:scim:schemas:core:2.0"
FILL = f"""
    INSERT INTO users SELECT 'u' || n, 'internal', false FROM generate_series(1, {USERS}) n;
    INSERT INTO spaces SELECT '/users/u' || n, true FROM generate_series(1, {USERS}) n;
    INSERT INTO memberships SELECT 'user:u' || n, 'staff', true FROM generate_series(1, {USERS}) n;
    INSERT INTO provisioned (id, kind, name, "user", attributes, has_disabled)
    SELECT gen_random_uuid(), 'User', name, name, jsonb_build_object('userName', name), false
    FROM users WHERE name != 'owner'
"""


def main() -> None:
    with running() as bench, httpx2.Client(base_url=f"{bench.client.url}/scim/v2", timeout=600) as http:
        http.headers["Authorization"] = f"Bearer {bench.client.token}"
        staff = http.post("/Groups", json={"schemas": [f"{CORE}:Group"], "displayName": "staff"}).json()["id"]
        bench.execute(FILL)
        numbers, added = count(), []

        def patch(path: str, /, **operation: object) -> None:
            body = {"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": [operation]}
            http.patch(path, json=body).raise_for_status()

        def add_user(_: int) -> None:
            person = {"schemas": [f"{CORE}:User"], "userName": f"new{next(numbers)}"}
            added.append(http.post("/Users", json=person).json()["id"])

        steps = {
            "add a user": add_user,
            "find a user": lambda run: http.get("/Users", params={"filter": f'userName eq "u{run}"'}).json()[
                "Resources"
            ],
            "list 100 users": lambda run: http.get("/Users", params={"count": 100}).json()["Resources"],
            "add to a group of all": lambda run: patch(
                f"/Groups/{staff}", op="add", path="members", value=[{"value": added[run]}]
            ),
            "deactivate a user": lambda run: patch(f"/Users/{added[run]}", op="replace", value={"active": False}),
        }
        for label, step in steps.items():
            print(f"{label}: {statistics.median(seconds_of(step, run) for run in range(RUNS)) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
