"""A program gets the very function that it binds, whatever its version or its other names."""

import dataclasses
import functools
import platform
from pathlib import Path

import pytest

from harness.ports import I386, Port
from harness.profiled import MODES_AND_IDLE, program, unharmed
from harness.tolerance import assert_work

PROGRAMS = Path(__file__).parent / "programs"
TIME64 = ("-D_TIME_BITS=64", "-D_FILE_OFFSET_BITS=64")
I386_TIME64 = dataclasses.replace(I386, name="i386-time64", compiler=(*I386.compiler, *TIME64))
VERSIONED = ["pthread_kill", "posix_spawn", "posix_spawnp", "pthread_create", "pthread_sigmask"]
TIMED = ["ppoll", "pselect", "epoll_pwait2", "sigtimedwait", "setitimer"]

every_mode = pytest.mark.parametrize("mode", MODES_AND_IDLE)
old_and_new = pytest.mark.parametrize("age", ["-DOLD", "-UOLD"], ids=["old", "new"])
build_once = functools.cache(Port.build)


def check(command, mode, **settings):
    result = unharmed(command, timeout=10, **MODES_AND_IDLE[mode], **settings)
    if mode != "idle":
        assert_work(result.profile, work=0.05)


def check_on_port(port, command, mode):
    check(command, mode, LD_PRELOAD=port.library, LD_LIBRARY_PATH=port.sysroot / "lib")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the versions are those of x86")
@every_mode
@old_and_new
@pytest.mark.parametrize("function", VERSIONED)
def test_each_version_behaves_as_its_own(function, age, mode):
    check([program(PROGRAMS / "symbol_versions.c", age), function], mode)


@pytest.mark.slow
@every_mode
@old_and_new
@pytest.mark.parametrize("function", VERSIONED)
def test_each_version_behaves_as_its_own_on_i386(function, age, mode):
    build_once(I386)
    check_on_port(I386, [I386.compile(PROGRAMS / "symbol_versions.c", age), function], mode)


@every_mode
@pytest.mark.parametrize("function", [*TIMED, "ssignal", "__sigaction"])
def test_aliases_and_fortified_forms(function, mode):
    check([program(PROGRAMS / "other_names.c", "-D_FORTIFY_SOURCE=2"), function], mode)


@pytest.mark.slow
@every_mode
@pytest.mark.parametrize("function", TIMED)
@pytest.mark.parametrize("flags", [(), TIME64], ids=["time32 host", "time64 host"])
@pytest.mark.parametrize("port", [I386, I386_TIME64], ids=["time32 library", "time64 library"])
def test_either_width_of_time_on_i386(port, flags, function, mode):
    build_once(port)
    check_on_port(port, [I386.compile(PROGRAMS / "other_names.c", *flags), function], mode)
