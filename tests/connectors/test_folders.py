import os
import random
import subprocess

import pytest

from connectors.folders import Omission, Omitted, Skipped, walk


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
    reason = f"{folder}/hr/.brainignore cannot be read, so the folder is left out"
    assert list(walk(folder, known=[folder / "hr/pay.md"])) == [Skipped(folder / "hr", reason)]
    (folder / "hr/.brainignore").unlink()
    (folder / "hr/.brainignore").symlink_to("unmounted")
    assert list(walk(folder)) == [Skipped(folder / "hr", reason)]


def git(folder, *arguments):
    alone = {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "HOME": str(folder),
        "PATH": os.environ["PATH"],
    }
    done = subprocess.run(["git", *arguments], cwd=folder, env=alone, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout.splitlines()


def test_a_subfolder_of_a_repository_is_ignored_as_git_would(folder):
    names = [f"{above}{name}" for above in ("", "x/", "x/x/", "y/", "y/x/") for name in ("a.md", "b.csv")]
    subfolder = folder / "team/docs"
    create(subfolder, *names)
    git(folder, "init", "-q", "-b", "main")
    shapes = "*.md a.* *.csv x x/ /x y/x **/x x/* x/** y/**/a.md y/**/ */ * /a.md docs/x docs/*.md docs/** team/docs/y"
    patterns = [sign + shape for shape in shapes.split() for sign in ("", "!")]
    files = [".git/info/exclude", ".gitignore", "team/.gitignore", "team/docs/.gitignore", "team/docs/y/.gitignore"]
    chance, compared = random.Random(1), 0
    for _ in range(150):
        rules = {file: "\n".join(chance.sample(patterns, 2)) for file in files}
        for file, content in rules.items():
            create(folder, file, content=content)
        ignored = git(folder, "check-ignore", "team/docs", *(f"team/docs/{name}" for name in names))
        if "team/docs" not in ignored:
            assert set(listed(subfolder)) == {name for name in names if f"team/docs/{name}" not in ignored}, rules
            compared += 1
    assert compared > 75


def test_a_linked_work_tree_shares_its_repositorys_exclusions(folder):
    create(folder, "tree/docs/a.md", "tree/docs/b.md")
    create(folder, "tree/.git", content="gitdir: ../main/.git/worktrees/tree\n")
    create(folder, "main/.git/worktrees/tree/commondir", content="../..\n")
    create(folder, "main/.git/info/exclude", content="/docs/a.md")
    assert listed(folder / "tree/docs") == ["b.md"]


def test_rules_above_count_only_in_a_repository_and_never_hide_the_named_folder(folder):
    create(folder, "logs/app/a.md", "logs/app/b.key")
    create(folder, ".gitignore", content="*\n*.key")
    assert listed(folder / "logs") == ["app/a.md", "app/b.key"]
    create(folder, ".git/HEAD")
    assert listed(folder / "logs") == ["app/a.md"]


def test_only_known_files_are_reported_as_ignored_even_when_they_are_gone(folder):
    create(folder, "a.csv", "b.csv")
    create(folder, ".brainignore", content="*.csv")
    known = [folder / name for name in ("a.csv", "gone.md", "old/c.md")]
    assert set(walk(folder, exclude=["old/"], known=known)) == {
        Omitted(folder / "a.csv", Omission.IGNORED),
        Omitted(folder / "old", Omission.EXCLUDED),
    }
