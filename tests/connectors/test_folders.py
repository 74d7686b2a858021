import os

import pytest

from connectors.folders import Skipped, walk


@pytest.fixture
def folder(tmp_path):
    (tmp_path / ".hidden").mkdir()
    return tmp_path / ".hidden"


def create(folder, *names, content=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def listed(folder, **options):
    return [path.relative_to(folder).as_posix() for path in walk(folder, **options)]


def test_files_come_sorted_whatever_their_names(folder):
    names = ["Report (final) #2 100%.PDF", "a/b/c.md", "a/z.md", "b.png", "ø.txt"]
    create(folder, *reversed(names))
    assert listed(folder) == names


def test_litter_tool_folders_and_special_files_are_passed_over(folder):
    create(folder, "a.md", "~$lock.xlsx", ".env", "._a.md", "a.md~", "Thumbs.db", ".git/HEAD", "node_modules/x/a.md")
    create(folder, "env/pyvenv.cfg", "env/a.txt")
    os.mkfifo(folder / "pipe.txt")
    assert listed(folder) == ["a.md"]


def test_links_add_nothing(folder):
    create(folder, "docs/a.md", "../outside/b.md")
    links = {"docs/loop": "..", "self": "self", "out": "../outside", "b.md": "../outside/b.md", "same.md": "docs/a.md"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    assert listed(folder) == ["docs/a.md"]


def test_the_deepest_rule_decides(folder):
    create(
        folder, "a.csv", "top.md", "build/a.md", "docs/top.md", "docs/keep.csv", "docs/b.csv", "docs/pay.md", "c.txt"
    )
    create(folder, ".gitignore", content="\ufeff*.csv\r\n/top.md\r\nbuild/\r\n!build/a.md\r\n*.txt\r\n!\r\nbad\\\r\n")
    create(folder, ".brainignore", content="!c.txt")
    create(folder, "docs/.brainignore", content="!keep.csv\npay.md")
    assert listed(folder) == ["c.txt", "docs/keep.csv", "docs/top.md"]
    assert listed(folder, exclude=["*.csv", "/c.*"]) == ["docs/top.md"]


def test_a_folder_that_cannot_be_read_is_reported_and_the_rest_go_on(folder):
    create(folder, "a.md", "b/c.md", "d.md")
    files = walk(folder)
    next(files)
    (folder / "b").rename(folder / ".gone")
    assert list(files) == [
        Skipped(folder / "b", "the folder cannot be read: No such file or directory"),
        folder / "d.md",
    ]


def test_a_folder_is_not_entered_without_its_ignore_file(folder):
    create(folder, "hr/pay.md")
    (folder / "hr/.brainignore").write_bytes(bytes(range(256)))
    assert list(walk(folder)) == [Skipped(folder / "hr", "its .brainignore cannot be read, so the folder is left out")]
