import json

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from tests.ingest.states import HERON

ROUTE = "/v1/artifacts/{id}"


def scrape(brain, client):
    return httpx2.get(f"{brain.url}/metrics", headers={"Authorization": f"Bearer {client.token}"}, trust_env=False)


def value(response, name, **labels):
    samples = (each for family in text_string_to_metric_families(response.text) for each in family.samples)
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def test_requests_are_counted_and_logged_by_route_and_never_by_content(brain):
    id, before = brain.load(brain.write("heron.md", HERON)), scrape(brain, brain.owner)
    brain.owner.get(f"/artifacts/{id}")
    brain.owner.get("/artifacts", name="heron")
    assert httpx2.get(f"{brain.url}/heron?heron", trust_env=False).status_code == 404
    assert scrape(brain, brain.user("ana", read="/")).status_code == 403
    assert httpx2.get(f"{brain.url}/metrics", trust_env=False).status_code == 401

    after = scrape(brain, brain.owner)
    for name, labels in [
        ("brain_requests_total", {"route": ROUTE, "method": "GET", "status": "200"}),
        ("brain_requests_total", {"route": "other", "status": "404"}),
        ("brain_request_seconds_count", {"route": ROUTE}),
    ]:
        assert value(after, name, **labels) == value(before, name, **labels) + 1
    assert (value(after, "brain_jobs", state="done"), value(after, "brain_queue_depth")) == (1, 0)

    log = (brain.home.path / "logs" / "api.log").read_text()
    requests = [json.loads(line) for line in log.splitlines() if '"message": "request"' in line]
    assert any({"method": "GET", "route": ROUTE, "status": 200}.items() <= each.items() for each in requests)
    assert not any(word in written for word in (id, "heron") for written in (log, after.text))
