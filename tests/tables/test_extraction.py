"""Tables as SQL sees them, read and queried in this process."""

from datetime import date

import pytest

from brain.demo.writers import write_workbook
from brain.parsers.tasks import Origin
from brain.tables import engine
from brain.tables.extraction import read_tables
from connectors import registry
from connectors.blocks import Records
from tests.connectors.fake_secrets import TOKEN
from tests.connectors.pdf_files import drawn, saved, text_at


@pytest.fixture
def extract(tmp_path):
    def read(content, name="a.csv", **options):
        path = tmp_path / name
        if isinstance(content, str):
            path.write_text(content)
        else:
            write_workbook(path := path.with_suffix(".xlsx"), {"Costs": content}, **options)
        [table] = read_tables(Origin(path.as_uri()))
        return table

    return read


def run(table, sql, limit=100, seconds=30):
    tables = {"t": (table.cells.parquet, table.cells.values), "t_text": (table.cells.parquet, table.cells.texts)}
    [result] = engine.run_statement(tables, sql, limit, seconds, 200)
    return result


def column(extract, *cells):
    table = extract("Name\tValue\n" + "".join(f"Row {n}\t{cell}\n" for n, cell in enumerate(cells)), "a.tsv")
    return table.columns["Value"], [value for [value] in run(table, "SELECT Value FROM t").rows], table.column_notes


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["$1,200.50", "($3)", ""], "money", [1200.5, -3, None]),
        (["12.5%", "1%"], "percent", [0.125, 0.01]),
        (["1.234", "12,5", "1.000,25"], "number", [1234, 12.5, 1000.25]),
        (["1.234", "12.5"], "number", [1.234, 12.5]),
        (["03/04/2024", "25/04/2024"], "date", ["2024-04-03", "2024-04-25"]),
        (["3/4/24", "4/25/24"], "date", ["2024-03-04", "2024-04-25"]),
        (["03.04.2024", "05-Jan-18"], "date", ["2024-04-03", "2018-01-05"]),
        (["2024-04-03 09:30", "2024-04-04"], "date", ["2024-04-03T09:30:00", "2024-04-04T00:00:00"]),
        (["02134", "10001", "94105"], "text", ["02134", "10001", "94105"]),
        (["1,23,456", "7,000.5"], "number", [123456, 7000.5]),
        (["1.234.567", "2.500"], "number", [1234567, 2500]),
        (["TRUE", "false"], "boolean", [True, False]),
    ],
)
def test_a_column_is_typed_as_its_cells_together_mean_it(extract, cells, kind, values):
    assert column(extract, *cells) == (kind, values, {})


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (["10", "TBD", "n/a", "5"], [10, None, None, 5], "has 2 values that are NULL"),
        (["10", "about 12", "5"], [10, None, 5], "'about 12' at row 3"),
        (["03/04/2024", "05/04/2024"], ["03/04/2024", "05/04/2024"], "day first or month first"),
        (["$5", "7 EUR"], [5, 7], "mixes the currencies $, EUR"),
    ],
)
def test_what_does_not_convert_cleanly_is_reported(extract, cells, values, note):
    _, found, notes = column(extract, *cells)
    assert found == values
    assert note in notes["Value"]


def test_a_workbook_gives_its_exact_values_under_the_headers_as_written(extract):
    rows = [("Due date", 'Net "A" (€)', "net", "Net"), (date(2025, 3, 4), 0.104, 1, 2), (date(2025, 3, 5), 0.2, 3, 4)]
    table = extract(rows, number_format="0.0")
    assert list(table.columns) == ["Due date", 'Net "A" (€)', "net", "Net_2"]
    assert table.locator == {"sheet": "Costs", "range": "A1:D3"}
    assert run(table, 'SELECT max("Due date"), sum("Net ""A"" (€)") FROM t').rows == [["2025-03-05", 0.304]]


@pytest.mark.parametrize(
    ("text", "total", "left_out"),
    [
        ("Item,Cost\nRent,10\nFood,25\nTotal,35", 35, 1),
        ("Item,Cost\nRent,10\nFood,25\nTotal,99", 35, 1),
        ("Item,Cost\nTotal,35\nRent,10\nFood,25", 35, 1),
        ("Item,Cost\nRent,10\nFood,25\n,35", 35, 1),
        ("Year,Cost\n2023,10\n2024,25\nTotal,35", 35, 1),
        ("Area,Item,Cost\nN,A,1\nN,B,5\nN total,,6\nS,A,7\nS total,,7\nGrand total,,13", 13, 3),
        ("Item,Cost\nA,1\nB,5\nSubtotal,6\nC,7\nD,9\nTotal for the south,16\nTotal,22", 22, 3),
        ("Item,Cost\nFixed,30\n  Rent,10\n  Power,20\nOther,5", 35, 1),
        ("Item,Cost,Tax\nA,10,1\nB,20,4\nC,5,2\nÖsszesen,35,7", 35, 1),
        ("Item,Cost\nAll items,35\nRent,10\nFood,25", 35, 1),
        ("Item,Cost,Tax\nCanada,35,7\nA,10,1\nB,20,4\nC,5,2", 35, 1),
        ("Area,Item,Cost\nN,A,1\nN,B,5\nN,,6\nS,A,7\nS,,7\nW,A,2\nW,B,9\nW,,11", 24, 3),
        ("Area,Item,Cost\nN,,6\nN,A,1\nN,B,5\nS,,9\nS,A,7\nS,B,2", 15, 2),
        ("Item,Cost\nA,1\nB,5\n,6\nC,7\n,7\n,13\nD,2\nE,9\n,11\nF,4\nG,4\n,8\n,19\n,32", 32, 7),
        ("Item,Cost,Tax\nA,10,1\nB,25,4\nFixed,35,5\nC,7,2\nD,9,1\nE,2,3\nOther,18,6", 53, 2),
        ("Item,Cost,Tax\nFixed,35,5\nA,10,1\nB,25,4\nOther,18,6\nC,7,2\nD,9,1\nE,2,3", 53, 2),
        ("Area,Sex,Cost\nN,All,6\nN,Men,1\nN,Women,5\nS,All,9\nS,Men,7\nS,Women,2", 15, 2),
        ("Item,Note,Cost\nA,old,1\nB,new,2\nC,,3\nD,old,8\nE,,5\nF,new,4\nG,,9\nH,old,1", 33, 0),
        ("Item,For,Cost\nA,All,1\nB,Men,2\nC,All,4\nD,Men,8", 15, 0),
        ("Year,Cost\nNorth:\nOld,1\nNew,5\nSouth:\nOld,2\nNew,9\nTotal of both:\nOld,3\nNew,14", 17, 2),
        ("Firm,For,Note,Cost\nShell,Oil,May,10\nTotal,Gas,,25\nEni,Gas,June,7", 42, 0),
        ("Firm,Cost\nShell,10\nTotal,25\nEni,7\nTotal Gas Ltd,3", 45, 0),
        ("Item,Cost\nA,1\nB,2\nC,3\nD,6", 12, 0),
    ],
)
def test_totals_are_not_counted_twice_and_records_are_not_taken_for_them(extract, text, total, left_out):
    table = extract(text)
    assert run(table, "SELECT sum(Cost), (SELECT count(*) FROM t_text) - count(*) FROM t").rows == [[total, left_out]]
    assert any("left out as totals" in note for note in table.notes) == bool(left_out)
    assert table.column_notes == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Fees\n\n| Plan | Fee |\n|---|---|\n| **Basic** | $5 |\n| Pro | $12 |\n\nThat is all."),
        ("a.html", "<h1>Fees</h1><table><tr><th>Plan<th>Fee<tr><td>Basic<td>$5<tr><td>Pro<td>$12</table>"),
    ],
)
def test_a_table_in_a_document_is_the_same_thing(extract, name, text):
    table = extract(text, name)
    assert (table.title, table.columns) == ("Fees", {"Plan": "text", "Fee": "money"})
    assert run(table, "FROM t").rows == [["Basic", 5], ["Pro", 12]]


def test_a_table_that_runs_over_pages_is_one_table(tmp_path):
    def page(*rows):
        cells = ((50 + 150 * at, 700 - 14 * n, text) for n, row in enumerate(rows) for at, text in enumerate(row))
        return "".join(text_at(*cell) for cell in cells)

    first = page(("Site", "Owner", "Desks"), ("Oslo", "Ana", "12"), ("Graz", "Cy", "1"))
    (path := tmp_path / "a.pdf").write_bytes(saved(drawn(first, page(("Bern", "Bo", "7"), ("Rome", "Di", "4")))))
    [table] = read_tables(Origin(path.as_uri()))
    assert (table.locator, run(table, "SELECT sum(Desks) FROM t").rows) == ({"pages": [1, 2]}, [[24]])


def test_a_masked_secret_cannot_be_selected(extract):
    table = extract([("User", "Password"), ("ana", 48151623), ("ben", "hunter2 horse")])
    assert run(table, "SELECT Password FROM t UNION SELECT Password FROM t_text").rows == [["[secret]"]]


@pytest.mark.parametrize("in_workbook", [False, True])
def test_a_long_table_is_read_in_bulk_with_just_the_cells_that_its_quotes_have(tmp_path, in_workbook):
    header = ("Who", "Note", "Code")
    rows = [header, *((f"P{n}", "fine" * (n % 3 > 0), n) for n in range(1600))]
    rows[300], rows[600], rows[900] = ("Ana", TOKEN, 1), ("Ben", "Password:", 48151623), header
    rows[1100] = ("Cy", "mysql -u root -pHunter2xy", 2)
    if in_workbook:
        write_workbook(path := tmp_path / "a.xlsx", {"Costs": rows})
    else:
        (path := tmp_path / "a.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    with Origin(path.as_uri()).open() as source:
        assert sum(isinstance(item, Records) for _, item in registry.read_in_bulk(source)) > 1
        quoted = [{cell.left: cell.text for cell in block.cells} for block in registry.read_blocks(source)]
    [table] = read_tables(Origin(path.as_uri()))
    expected = [[row.get(column) for column in (1, 2, 3)] for row in quoted if row[1] != "Who"]
    assert run(table, "FROM t_text", limit=2000).rows == expected
    assert str(expected).count("[secret]") == 3
    assert run(table, "SELECT max(Code) FROM t").rows == [[1599]]


@pytest.mark.parametrize(
    ("text", "columns", "values"),
    [
        ("Amount\n10\n\n25.5\n7\n", {"Amount": "number"}, [10, 25.5, 7]),
        ('Amount\n"1,200"\n"3,000"\n', {"Amount": "number"}, [1200, 3000]),
        (f"Supplier\nOak\n{'Elm ' * 9}Ltd\nAsh\nFir", {"Supplier": "text"}, ["Oak", "Elm " * 9 + "Ltd", "Ash", "Fir"]),
        ("a@oak.test\nb@oak.test\nc@oak.test", {"column1": "text"}, ["a@oak.test", "b@oak.test", "c@oak.test"]),
        ("Password\nhunter2\ncorrect horse", {"Password": "text"}, ["[secret]", "[secret]"]),
    ],
)
def test_one_column_is_a_table(extract, text, columns, values):
    table = extract(text)
    assert (table.columns, run(table, "FROM t").rows) == (columns, [[value] for value in values])


def test_a_sheet_of_notes_is_no_table(tmp_path):
    write_workbook(path := tmp_path / "a.xlsx", {"Help": [["About"], ["Fill in each row."], ["Then send it back."]]})
    assert list(read_tables(Origin(path.as_uri()))) == []


def test_sql_reaches_nothing_but_its_tables(extract, tmp_path):
    table = extract("Item,Cost\nRent,10\nFood,25")
    copy = tmp_path / "copy.csv"
    for sql, cause in [
        (f"FROM read_csv('{tmp_path / 'a.csv'}')", "only its tables"),
        (f"FROM glob('{tmp_path}/*')", "only its tables"),
        (f"COPY t TO '{copy}'", "one SELECT"),
        ("SELECT 1; DROP TABLE t", "one SELECT"),
        ("ATTACH ':memory:' AS other", "one SELECT"),
        ("SET enable_external_access = true", "one SELECT"),
        ("LOAD json", "one SELECT"),
        ("SELECT Costs FROM t", "Candidate bindings"),
    ]:
        with pytest.raises(engine.BadStatement, match=cause):
            run(table, sql)
    assert not copy.exists()


def test_a_runaway_ends_with_its_cause_and_a_long_result_is_cut(extract):
    table = extract("Item,Cost\nRent,10\nFood,25")
    with pytest.raises(engine.BadStatement, match=r"more than 0\.1 seconds"):
        run(table, "SELECT sum(range * Cost) FROM t, range(1000000000000)", seconds=0.1)
    assert [run(table, "FROM t", limit=limit).truncated for limit in (1, 2)] == [True, False]
