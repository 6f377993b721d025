"""A window of CPUPROFILESIGNAL in a server with workers. programs/prefork.c lists the steps."""

import signal
from pathlib import Path

import pytest

from harness import symprof
from harness.profiled import profiled, program, read, under
from harness.report_reading import notes
from harness.tolerance import assert_parts

PREFORK = Path(__file__).parent / "programs/prefork.c"
WRAPPER = ["sh", "-c", 'exec "$0" "$1"']


def serve(steps, wrapper=(), **settings):
    command = [*wrapper, program(PREFORK), steps]
    assert profiled(command, CPUPROFILESIGNAL=int(signal.SIGUSR2), **settings).stderr == ""


def assert_jobs(name, alpha, beta):
    parts = [(under("alpha"), alpha / 10, alpha), (under("beta"), beta / 10, beta)]
    assert_parts(read(name), parts)
    assert not [note for note in notes(name) if "window" in note]


@pytest.mark.parametrize(
    "steps, first, second",
    [
        pytest.param("++tatbtbt", (2, 0), (0, 2), id="workers from the start"),
        pytest.param("+t+attbt", (2, 0), (0, 2), id="forked in a window"),
        pytest.param("+txattbt", (2, 0), (0, 2), id="executed in a window"),
        pytest.param("+tat+tbt", (1, 0), (0, 2), id="forked between windows"),
        pytest.param("+tatxtbt", (1, 0), (0, 2), id="executed between windows"),
    ],
)
def test_a_window_holds_every_worker_s_part_of_it_and_no_more(steps, first, second):
    serve(steps)
    assert_jobs("out.prof.0", *first)
    assert_jobs("out.prof.1", *second)


@pytest.mark.parametrize("options", [{"wrapper": WRAPPER}, {"use_pid": 1}], ids=["exec", "use_pid"])
def test_workers_are_replaced_in_a_window_whose_files_all_have_a_pid(options):
    serve("+wma-+bbt", **options)
    assert_jobs("out.prof.0", 1, 2)


def test_no_children_leaves_the_workers_out():
    serve("+tat")
    assert "alpha" in symprof("out.prof.0").stdout
    assert "alpha" not in symprof("--no-children", "out.prof.0").stdout


def test_a_signal_to_the_first_process_alone_gets_a_note():
    serve("+mam")
    assert "send it to them too" in notes("out.prof.0")[0]


def test_a_worker_that_missed_the_end_gets_a_note():
    serve("+tambbbw")
    assert any("includes samples from outside this window" in note for note in notes("out.prof.0"))


def test_both_profiles_have_the_workers():
    serve("+txat", WALLPROFILE="out.wall")
    assert_jobs("out.prof.0", 2, 0)
    assert len({s.labels["pid"] for s in read("out.wall.0").samples if "alpha" in s.names}) == 2


def test_an_earlier_run_s_workers_are_left_out():
    serve("+tat")
    serve("+tbt")
    assert_jobs("out.prof.0", 0, 1)
