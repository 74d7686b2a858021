import pytest

from brain.errors import Invalid
from connectors.decoding import decode
from tests.connectors.reading import read
from tests.harness import quotes

CZECH = "Jméno;Město\nŠárka Nováková;Děčín\nOndřej Kříž;Přerov\n"
POLISH = "Imię;Miasto\nŁukasz Wójcik;Łódź\nMałgorzata Zając;Kraków\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CZECH, "cp1250"),
        (POLISH, "cp1250"),
        ("Item;Price\nDay rate;£450\n", "cp1252"),
        ("Name;Town\nSøren;Århus\nBjørn;Tromsø\n", "cp1252"),
        ("Имя и город; Иван из Москвы", "cp1251"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.md"])
def test_a_code_page_reads_as_unicode_does_and_is_named(name, text, encoding):
    reading, unicode = read(name, text.encode(encoding)), read(name, text)
    assert (reading.texts, unicode.notes) == (unicode.texts, [])
    assert f"{encoding} was assumed" in reading.notes[0]


@pytest.mark.parametrize("text", ["€1,200", "£5", "x " * 150_000 + "é"], ids=["euro", "pound", "late"])
def test_valid_utf8_is_never_taken_for_a_code_page(text):
    assert decode(text.encode()) == text


def test_the_user_settles_the_encoding(brain):
    brain.write("lists/unicode.txt", "Vedoucí skladu je Šárka.")
    (brain.folder / "lists/fees.txt").write_bytes("The fee is Ł450.".encode("cp1250"))
    brain.load(brain.folder / "lists")
    assert "The fee is £450." in quotes(brain.search("fee"))
    with pytest.raises(Invalid, match="name of an encoding"):
        brain.register(brain.folder / "lists", encoding="base64")

    brain.cli("register", brain.folder / "lists", "--encoding", "windows-1250")
    brain.understand()
    assert "The fee is Ł450." in quotes(brain.search("fee"))
    assert "Vedoucí skladu je Šárka." in quotes(brain.search("skladu"))
    assert [source["notes"] for source in brain.owner.get("/artifacts")["artifacts"]] == [[], []]
