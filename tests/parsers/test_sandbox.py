import os
import signal

import psutil
import pytest

from brain.parsers import sandbox, tasks
from connectors.base import Unreadable
from tests.harness import configured


@pytest.fixture
def origin(tmp_path):
    sandbox.close()
    (path := tmp_path.resolve() / "rows.csv").write_text("Item,Price\n" + "Kettle,40\n" * 20_000)
    yield tasks.Origin(path.as_uri())
    sandbox.close()


def test_a_slow_file_fails_alone_with_its_cause(origin):
    with configured(parser_seconds=0.001), pytest.raises(Unreadable, match="BRAIN_PARSER_SECONDS"):
        list(sandbox.run(tasks.read, origin))
    assert len(list(sandbox.run(tasks.measure, origin))) == 1


def test_a_file_that_needs_too_much_memory_fails_with_its_cause(origin, tmp_path):
    (path := tmp_path.resolve() / "large.txt").write_text("word " * 3_900_000)
    with configured(parser_megabytes=60), pytest.raises(Unreadable, match="memory"):
        list(sandbox.run(tasks.read, tasks.Origin(path.as_uri())))


def test_a_crashed_parser_is_replaced(origin):
    items = sandbox.run(tasks.read, origin)
    next(items)
    [child] = [process for process in psutil.Process().children() if "brain.parsers.tasks" in process.cmdline()]
    os.kill(child.pid, signal.SIGSEGV)
    with pytest.raises(Unreadable, match="crashed"):
        list(items)
    assert len(list(sandbox.run(tasks.measure, origin))) == 1
