import os
import resource
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from brain.errors import Unavailable
from brain.home import Home
from brain.runtime import address
from brain.runtime.daemon import Daemon, lock_home
from brain.runtime.process_record import ProcessRecord
from tests.runtime.processes import crash, eventually, family, survivors


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    with lock_home(home, "test"):
        yield home
    for name in ("api", "worker", "redis"):
        Daemon(home, name, stop_seconds=1).stop()


def start(home, name, script="exec sleep 600"):
    daemon = Daemon(home, name, stop_seconds=1)
    daemon.start(["sh", "-c", script], env=os.environ)
    return daemon


def start_with_child(home, preamble=""):
    daemon = start(home, "api", f"{preamble} sleep 600 & wait")
    eventually(lambda: len(family(daemon.pid)) == 2)
    return daemon, family(daemon.pid)


def test_a_daemon_has_its_own_session_and_works_in_a_private_home(home):
    daemon = start(home, "api", "pwd; cat; echo done >&2; exec sleep 600")
    daemon.wait_until(lambda: "done" in daemon.log.read_text())
    assert daemon.log.read_text() == f"{home.path}\ndone\n"
    assert os.getsid(daemon.pid) == daemon.pid
    assert home.path.stat().st_mode & 0o777 == 0o700


def test_stop_ends_a_whole_group_that_ignores_the_request(home):
    daemon, processes = start_with_child(home, "trap '' TERM;")
    daemon.stop()
    eventually(lambda: not survivors(processes))
    assert daemon.pid is None


def test_stop_ends_the_children_of_a_killed_daemon(home):
    daemon, processes = start_with_child(home)
    crash(daemon)
    assert survivors(processes)
    daemon.stop()
    assert not survivors(processes)


def test_a_stranger_with_a_reused_pid_is_left_alone(home):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=home.path, start_new_session=True) as stranger:
        replace(ProcessRecord.of(home, stranger.pid), birth="before the reboot").save(home, "api")
        assert Daemon(home, "api").pid is None
        Daemon(home, "api").stop()
        assert stranger.poll() is None


def test_a_copy_of_a_home_does_not_own_its_processes(home, tmp_path):
    original = start(home, "api")
    Daemon(Home(shutil.copytree(home.path, tmp_path / "copy")), "api").stop()
    assert original.pid


def test_a_failed_start_gives_the_cause_from_this_run_only(home):
    for cause in ("the old cause", "the new cause"):
        daemon = start(home, "api", f"echo {cause} >&2; exit 1")
        with pytest.raises(Unavailable, match=f"api.log:\n{cause}$"):
            daemon.wait_until(lambda: False)


def test_a_crash_is_reported_by_its_error_without_the_traceback(home):
    daemon = Daemon(home, "api")
    daemon.start([sys.executable, "-c", r"raise ValueError('the cause' + '\ndetail' * 20)"], env=os.environ)
    with pytest.raises(Unavailable, match=r"api\.log:\nValueError: the cause\n"):
        daemon.wait_until(lambda: False)


def test_a_start_that_fails_where_nothing_can_be_written_names_that_and_not_the_empty_log(home):
    daemon = start(home, "api", "exit 1")
    with pytest.raises(Unavailable, match="It logged nothing"):
        daemon.wait_until(lambda: False)

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))  # as on a full disk, which only root could make
    try:
        with pytest.raises(Unavailable) as failure:
            daemon.wait_until(lambda: False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"Cannot write to {home.path}: File too large" in str(failure.value)


def test_a_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match=r"Cannot run a brain in .*file"), lock_home(Home(tmp_path / "file"), "x"):
        pass


@pytest.mark.parametrize("victim", ["api", "worker", "redis"])
def test_the_url_is_given_only_while_every_process_lives(home, victim):
    address.save_port(home, 23456)
    assert address.local_url(home) is None
    daemons = {name: start(home, name) for name in ("redis", "api", "worker")}
    assert address.local_url(home) == "http://127.0.0.1:23456"
    crash(daemons[victim])
    assert address.local_url(home) is None


def test_finding_the_url_imports_only_the_standard_library():
    script = "import sys; old = set(sys.modules); import brain.runtime.address; print(*set(sys.modules) - old)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"brain"}
