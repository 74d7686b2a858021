import csv
import io

import pytest

from brain.errors import Conflict, NotFound

JOIN = "SELECT Team, sum(Cost) FROM t JOIN people USING (Who) GROUP BY ALL ORDER BY 2"


def test_tables_are_listed_joined_cited_and_checked_within_the_callers_rights(brain):
    costs = [("Who", "Cost"), ("Ana", 10), ("Ben", 5), ("Ana", "soon"), ("Cy", 1), ("Total", 16)]
    book = brain.load(brain.workbook("book.xlsx", Costs=costs, Pay=[("Who", "Salary"), ("Ana", 9)]))
    people = brain.write("people.csv", "Who,Team\nAna,=1+1\nBen,Ops\nCy,Ops\n")
    brain.load(people)
    brain.owner.post(f"/artifacts/{book}/move", sheet="Pay", classification="confidential")
    ana = brain.user("ana", read="/acme")

    everything = {table["name"]: table for table in brain.owner.items("/tables", "tables", limit=9)}
    first = ana.get("/tables", limit=1)
    listed = first["tables"] + ana.get("/tables", cursor=first["cursor"])["tables"]
    assert listed == [everything["Costs"], everything["people"]]
    assert (listed[0]["rows"], listed[0]["columns"][1]) == (4, {"name": "Cost", "type": "number"})
    with pytest.raises(NotFound, match="there is no table"):
        ana.post("/query", tables={"t": everything["Pay"]["id"]}, sql="FROM t")

    result = ana.post("/query", tables={"t": "book.xlsx", "people": listed[1]["id"]}, sql=JOIN)
    assert result["rows"] == [["Ops", 6], ["=1+1", 10]]
    assert [cited["locator"] for cited in result["citations"]] == [
        {"sheet": "Costs", "range": "A1:B6"},
        {"rows": [1, 4]},
    ]
    assert ["Costs!A6:B6" in result["warnings"][0], "'soon' at Costs!A4:B4" in result["warnings"][1]] == [True, True]
    assert brain.owner.get("/audit", artifact=book)["entries"][0]["event"] == "query"

    printed = brain.cli("query", listed[0]["id"], JOIN, "--with", "people=./people.csv", "--csv")
    assert list(csv.reader(io.StringIO(printed.stdout)))[1:] == [["Ops", "6"], ["'=1+1", "10"]]
    assert "From people.csv, rows 1-4." in printed.stderr

    people.write_text("Who,Team\nAna,Web\n")
    with pytest.raises(Conflict, match="has changed"):
        ana.post("/query", tables={"t": listed[1]["id"]}, sql="FROM t")
    assert "people.csv cannot be read" in ana.get("/tables")["warnings"][0]
    brain.understand()
    assert ana.post("/query", tables={"t": listed[1]["id"]}, sql="FROM t")["rows"] == [["Ana", "Web"]]
