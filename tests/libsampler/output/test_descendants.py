"""Children get profiles of their own, and a report takes in just those of its run."""

import os
import shutil

import pytest

from harness import pprof, require_program, symprof
from harness.profiled import OUTPUT, by_api, files, labelled, profiled, read, script, share, under
from harness.tolerance import assert_times, assert_total


@pytest.mark.parametrize("settings", [{}, {"frequency": 4000}], ids=["250Hz", "4000Hz"])
@pytest.mark.parametrize("how", ["", "exec"], ids=["forked", "executed"])
def test_a_child_has_its_own_file(how, settings):
    result = profiled(script(f"alpha=100 fork {how} pid beta=100 end delta=100"), **settings)
    pid = int(result.stdout)
    (child,) = [name for name in files() if name != "out.prof" and read(name).cum("beta")]
    assert child.startswith(f"out.prof_{pid}")
    assert_times(read(child), alpha=0, beta=0.1, delta=0)
    assert_times(read(OUTPUT, "--no-children"), alpha=0.1, beta=0, delta=0.1)
    assert_times(read(OUTPUT, f"--pid={pid}"), alpha=0, beta=0.1, delta=0)
    assert_times(result.profile, alpha=0.1, beta=0.1, delta=0.1)
    assert share(result.profile, labelled(pid=pid), under("beta")) == 1


def test_a_child_of_a_profile_that_the_api_started():
    result = by_api("start=out.prof alpha=100 fork beta=100 stop end stop fork delta=50 end")
    assert_times(result.profile, alpha=0.1, beta=0.1, delta=0)


@pytest.mark.parametrize("end", ["exit=0", "_exit=0", "raise=9", "exec exit=0"])
def test_a_child_with_no_samples_leaves_no_file(end):
    profiled(script(f"fork {end} end " * 20), frequency=100)
    children = [name for name in files() if name != "out.prof"]
    assert len(children) < 20 and all(read(name).samples for name in children)


def test_several_execs_in_one_process_overwrite_nothing():
    steps = "alpha=60 exec beta=60 exec delta=60 exec alpha=60"
    profile = profiled(script(f"{steps} fork {steps} end")).profile
    assert_times(profile, alpha=0.24, beta=0.12, delta=0.12)


def test_a_killed_child_is_taken_in():
    assert_times(profiled(script("fork beta=100 raise=9 end")).profile, beta=0.1)


def test_leftovers_of_an_earlier_run_are_not():
    profiled(script("fork alpha=60 end fork alpha=60 raise=9 end"))
    profile = profiled(script("fork beta=100 end")).profile
    assert_times(profile, alpha=0, beta=0.1)


def test_naming_a_child_beside_its_parent_counts_it_once():
    profiled(script("alpha=100 fork beta=100 end"))
    assert_times(pprof.read(symprof("--proto", *files(), binary=True).stdout), alpha=0.1, beta=0.1)


def test_a_child_that_changes_folder_writes_beside_its_parent():
    os.mkdir("elsewhere")
    profile = profiled(script("chdir=elsewhere fork exec alpha=100 end exec beta=100")).profile
    assert_times(profile, alpha=0.1, beta=0.1)
    assert os.listdir("elsewhere") == []


def test_a_child_that_is_given_another_name_starts_a_run_of_its_own():
    profiled(["sh", "-c", 'CPUPROFILE=inner.prof "$0" alpha=100; "$0" beta=100', *script("")])
    assert_times(read("inner.prof"), alpha=0.1, beta=0)
    assert_times(read(), alpha=0, beta=0.1)


def test_a_child_may_outlive_its_parent():
    result = profiled(["sh", "-c", '"$0" nap=100 alpha=100 &', *script("")])
    assert_times(result.profile, alpha=0.1)


@pytest.mark.parametrize("wrapper", ['exec "$@"', '"$@"; true', '(cd /; env nice "$@") | cat'])
def test_a_program_behind_a_wrapper(wrapper):
    command = script("alpha=100")
    profiled([require_program("bash"), "-c", wrapper, "bash", *command])
    assert_times(read(), alpha=0.1)
    assert " alpha\n" in symprof(command[0], OUTPUT).stdout


def test_a_child_prints_nothing_even_when_it_cannot_write():
    os.mkdir("folder")
    command = ["sh", "-c", 'rm -r folder; "$0" alpha=50 2>child.err', *script("")]
    profiled(command, CPUPROFILE="folder/out.prof")
    assert os.path.getsize("child.err") == 0


def test_the_files_of_a_run_can_be_moved_together():
    os.mkdir("here")
    profiled(script("alpha=100 fork beta=100 end"), CPUPROFILE="here/out.prof")
    shutil.move("here", "there")
    assert_total(read("there/out.prof"), 0.2)
