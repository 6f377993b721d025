"""--leaks."""

import re

import pytest

from harness import pprof, symprof
from harness.made_up_files import HOSTILE, at, heap_process
from harness.made_up_heaps import KB, add_blocks, true_error
from harness.report_reading import refusal

APP, LIBC, LIBSTDCXX, LOADER = MODULES = [
    pprof.Mapping(number << 16, (number + 1) << 16, path=path, has_functions=True)
    for number, path in enumerate(
        ["/opt/app", "/lib/libc.so.6", "/lib/libstdc++.so.6", "/lib/ld-linux-x86-64.so.2"], 1
    )
]
MAIN = at("main", "app.c", 90, APP)


def leaky(names=10, interval=1, **facts):
    profile = heap_process(7, heap_interval=interval, **facts)
    profile.mappings += MODULES
    copy = [at("strdup", mapping=LIBC), at("remember", "app.c", 12, APP), MAIN]
    add_blocks(profile, copy, 100, 50, names, interval=interval)
    add_blocks(profile, [at("remember", "app.c", 14, APP), MAIN], 8, 5, 3)
    add_blocks(profile, [at("tidy", "app.c", 30, APP), MAIN], KB, 50, 0)
    stdio = [at("_IO_file_doallocate", mapping=LIBC), at("puts", mapping=LIBC), MAIN]
    add_blocks(profile, stdio, 4096, 1, 1)
    constructor = [at("libstdc++.so.6+0x9", mapping=LIBSTDCXX), at("call_init", mapping=LOADER)]
    add_blocks(profile, constructor, 72704, 1, 1)
    add_blocks(profile, [at("_dl_allocate_tls", mapping=LOADER), MAIN], 288, 2, 2)
    return add_blocks(profile, [at("_dl_new_object", mapping=LOADER), MAIN], 50, 1, 1)


def tables(*arguments, columns=3):
    """The rows of the program and of the runtimes, each by its name."""
    text = symprof("--leaks", *arguments).stdout
    return [
        {row[-1]: row[:-1] for row in (line.split(None, columns) for line in part.splitlines())}
        for part in re.findall(r"total%.*\n((?:.+\n)*)", text)
    ]


def test_lines_are_listed_and_the_runtimes_set_apart(save):
    path = save(leaky())
    own, runtimes = tables("--unit=B", path)
    assert [(name, row[::2]) for name, row in own.items()] == [
        ("remember app.c:12, through strdup", ["1000B", "10"]),
        ("remember app.c:14", ["24B", "3"]),
    ]
    assert {name: row[0] for name, row in runtimes.items()} == {
        "libstdc++'s emergency pool for exceptions": "72704B",
        "stdio buffers": "4096B",
        "thread-local storage": "576B",
        "the dynamic loader's tables": "50B",
    }
    text = symprof("--leaks", path).stdout
    assert "by calling line: 1kB\n" in text and "not a proof of a leak" in text


def test_a_librarys_constructor_is_not_the_loader(save):
    profile = heap_process(7)
    profile.mappings += MODULES
    add_blocks(profile, [at("init", mapping=LIBC), at("call_init", mapping=LOADER)], 8, 1, 1)
    assert [list(table) for table in tables(save(profile))] == [["init (libc.so.6)"]]


def test_filters_and_the_other_type(save):
    path = save(leaky())
    assert list(tables("--tagfocus=bytes=:10", path)[0]) == ["remember app.c:14"]
    assert list(tables("--hide=remember|strdup", path)[0]) == ["main app.c:90"]
    assert tables("--inuse_objects", path)[0]["remember app.c:14"][::2] == ["3", "24B"]
    assert "and 1 more" in symprof("--leaks", "--nodecount=1", path).stdout
    assert "No block of the program's" in symprof("--leaks", "--ignore=remember", path).stdout
    assert "cannot show peak_space" in refusal("--leaks", "--peak", path)


def test_estimates_have_errors(save):
    row = tables("--unit=B", save(leaky(40, KB)), columns=4)[0]["remember app.c:12, through strdup"]
    assert int(row[1].strip("±B")) == pytest.approx(true_error(40, 100, KB), abs=1)


@pytest.mark.parametrize("option", ["--base", "--diff_base"])
def test_against_a_base_only_what_changed_is_listed(save, option):
    (own,) = tables("--unit=B", f"{option}={save(leaky())}", save(leaky(25, run="ef56")))
    assert {name: row[::2] for name, row in own.items()} == {
        "remember app.c:12, through strdup": ["+1500B", "+15"]
    }


def test_a_killed_process_could_not_free_its_blocks(save):
    assert "no chance to free them" in symprof("--leaks", save(leaky(end="open"))).stdout


def test_names_stay_text(save):
    stack = [at("std::" + HOSTILE), at(HOSTILE, HOSTILE, 1)]
    text = symprof("--leaks", save(add_blocks(heap_process(7), stack, 8, 1, 1))).stdout
    assert "through std::a" in text and not set("\x1b\u202e") & set(text)
