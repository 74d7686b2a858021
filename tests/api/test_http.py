from dataclasses import replace
from uuid import uuid4

import httpx2
import pytest

from brain.api.routes import ROUTES
from brain.errors import LARGEST_REQUEST, Invalid, RateLimited


def test_every_route_is_in_the_openapi_document_and_needs_a_token(brain):
    with httpx2.Client(base_url=brain.url) as http:
        paths = http.get("/openapi.json").json()["paths"]
        for route in ROUTES:
            assert paths[f"/v1{route.path}"][route.method.lower()]["security"]
            assert http.request(route.method, f"/v1{route.path}".format(id=uuid4())).status_code == 401


@pytest.mark.parametrize("chunked", [False, True])
def test_a_request_past_the_size_limit_is_refused(brain, chunked):
    body = b" " * (LARGEST_REQUEST + 1)
    headers = {"Authorization": f"Bearer {brain.owner.token}", "Content-Type": "application/json"}
    assert (
        httpx2.post(f"{brain.url}/v1/search", content=iter([body]) if chunked else body, headers=headers).status_code
        == 413
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"query": "x", "limit": 101}, "limit: Input should be less than or equal to 100"),
        ({"query": " "}, "query: .*at least 1"),
        ({"query": "x" * 20_001}, "query: .*at most 20000"),
        ({"query": "x", "space": "acme"}, "a space is a path"),
        ({"query": "x", "space": "/a/../b"}, "not a name"),
        ({"query": "x", "spaces": "/a"}, "spaces: Extra inputs"),
    ],
)
def test_a_bad_request_names_its_field(brain, body, message):
    with pytest.raises(Invalid, match=message):
        brain.owner.post("/search", **body)


def test_one_token_over_its_rate_does_not_hold_up_another(brain):
    ana, ben = brain.user("ana"), brain.user("ben")
    with brain.second_api(rate_limit=3) as url:
        with pytest.raises(RateLimited, match="BRAIN_RATE_LIMIT"):
            [replace(ana, url=url).get("/me") for _ in range(8)]
        assert replace(ben, url=url).get("/me")["user"] == "ben"
