SALES = "Country,Product,Profit\n" + "".join(f"Chile,Item {n},50\nKenya,Part {n},10\n" for n in range(60))


def test_a_pack_says_that_rows_are_a_sample_and_gives_the_figure_or_the_matching_rows(brain):
    sales = brain.load(brain.write("sales.csv", f"{SALES}Total,,3600"))
    [table] = brain.owner.get("/tables")["tables"]

    pack = brain.pack("Which country made the most profit?", tokens=300)
    for part in (table["id"], "of 120 rows", "Country | Product | Profit", "GROUP BY", "Chile | sum(Profit): 3000"):
        assert part in pack["text"]
    assert (pack["abstained"], pack["tokens"]["used"] <= 300) == (False, True)
    assert brain.owner.get(f"/packs/{pack['id']}")["tables"] == pack["tables"]

    listed, counted = (brain.pack("Which products does Kenya have?", tokens=tokens)["text"] for tokens in (2000, 400))
    assert {f"Part {n}" for n in range(60)} <= set(listed.splitlines())
    assert ("Matching rows: 60" in counted, "\nPart 59\n" in counted) == (True, False)

    brain.owner.delete(f"/artifacts/{sales}")
    assert "Chile" not in brain.owner.get(f"/packs/{pack['id']}")["text"]
