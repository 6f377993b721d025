"""Whether a listing doubts a source file for which the profile has no checksum."""

import os

import pytest

from harness import pprof, symprof
from harness.made_up_files import START_NS, at, process

START = START_NS // 10**9


def listing(path, *options):
    return symprof("--list=work", *options, path).stdout


@pytest.fixture
def source(save):
    return save(b"void work(void)\n{\n}\n", "work.c")


@pytest.mark.parametrize("seconds, is_doubted", [(-1, False), (0.5, True), (3600, True)])
def test_a_file_written_since_the_start(save, source, seconds, is_doubted):
    path = save(process(1).add([at("work", str(source), 2)], 200))
    os.utime(source, (START + seconds,) * 2)
    assert ("has changed since the recording" in listing(path)) == is_doubted


@pytest.mark.parametrize("seconds, is_doubted", [(-1, False), (1, True)])
def test_a_profile_without_a_date_has_that_of_its_file(save, source, seconds, is_doubted):
    path = save(pprof.Profile().add([at("work", str(source), 2)], 200))
    os.utime(path, (START, START))
    os.utime(source, (START + seconds,) * 2)
    assert ("has changed since the recording" in listing(path)) == is_doubted


def test_a_file_that_is_newer_than_the_program(save, source):
    module = pprof.Mapping(0x1000, 0x2000, 0, str(save(b"", "app")), "", True)
    path = save(process(1).add([at("work", str(source), 2, module, 0x1004)], 200))
    os.utime(module.path, (START - 20,) * 2)
    os.utime(source, (START - 10,) * 2)
    assert "has changed since the program was built" in listing(path)


def test_a_copy_elsewhere_is_not_judged_by_its_date(save, source):
    text = listing(
        save(process(1).add([at("work", "/gone/work.c", 2)], 200)), f"--source_path={source.parent}"
    )
    assert "void work" in text and "has changed" not in text
