"""The names of locks, in made-up profiles over real binaries."""

import re
import shutil

import pytest

from harness import compile_program, compile_source, pprof, run
from harness.binaries import Binary
from harness.made_up_waits import wall, waits
from harness.report_reading import report, saved

SOURCE = "tests/symprof/symbols/programs/locks.cc"
PIE = ("-O1", "-fPIE", "-pie")


def waiting(*places, pid=1):
    """A place is a binary and an address in it. Each gets a thread that waits for it."""
    events = [
        waits(tid, "x", 0, 1, "lock", wait_on=f"{binary.path.name}+{address:#x}")
        for tid, (binary, address) in enumerate(places, 1)
    ]
    profile = wall(*events, pid=pid)
    for sample, (binary, _) in zip(profile.samples, places):
        sample.stack = [pprof.Location(binary.bias + binary.sections[".text"][0], binary.mapping)]
        sample.labels["held_lock"] = sample.labels["wait_on"]
    return profile


def lock_names(*arguments):
    samples = saved(*arguments).samples
    assert all(sample.labels["wait_on"] == sample.labels["held_lock"] for sample in samples)
    return [sample.labels["wait_on"] for sample in samples]


def variables(binary, pattern):
    rows = re.findall(rf"(?m)^(\w+) [bBdD] {pattern}$", run("nm", "-n", binary.path).stdout)
    return [(binary, int(address, 16)) for address in rows]


def built(text, name="app"):
    return Binary(compile_source(text + "\nint main(void) {}", flags=PIE, name=name))


@pytest.mark.parametrize(
    "compiler, debug", [("g++", "-g"), ("clang++", "-g"), ("g++", "-gdwarf-4")]
)
def test_members_have_their_paths(save, compiler, debug):
    binary = Binary(compile_program(SOURCE, flags=(*PIE, debug), compiler=compiler))
    rows = [line.split() for line in run(binary.path).stdout.splitlines()]
    size = hex(int(rows[5][0], 16) - int(rows[4][0], 16))
    profile = waiting(*((binary, int(address, 16)) for address, _ in rows))
    assert lock_names(save(profile)) == [name.replace("SIZE", size) for _, name in rows]


def test_symbols_alone_give_offsets_and_serve_filters(save):
    binary = built("int cache_mu[10], server[100];")
    (mutex,), ((_, server),) = variables(binary, "cache_mu"), variables(binary, "server")
    path = save(waiting(mutex, (binary, server + 0x40), (binary, 0x9999990)))
    assert lock_names(path) == ["cache_mu", "server+0x40", "app+0x9999990"]
    for key in "wait_on", "held_lock":
        assert report(f"--tagfocus={key}=cache_mu", path)["selected"] == 10**9


def test_static_namesakes_differ(save, tmp_path):
    (tmp_path / "a.c").write_text("static int mu; int *a(void) { return &mu; } int main(void) {}")
    (tmp_path / "b.c").write_text(
        "static int mu; int *b(void) { return &mu; }\n"
        + "".join(f"int *{f}(void) {{ static int own; return &own; }}\n" for f in "cd")
    )
    binary = Binary(compile_program(tmp_path / "a.c", tmp_path / "b.c", flags=PIE))
    own = variables(binary, r"own\.\d+")
    expected = ["mu (a.c)", "mu (b.c)", *(f"own (at {address:#x})" for _, address in own)]
    assert lock_names(save(waiting(*variables(binary, "mu"), *own))) == expected


def test_namesakes_in_two_modules_differ(save):
    places = [variables(built(f"int mu, {name};", name), "mu")[0] for name in ("one", "two")]
    assert lock_names(save(waiting(*places))) == ["mu (one)", "mu (two)"]


def test_each_build_names_its_own(save):
    (old,) = variables(built("int old_mu = 1;"), "old_mu")
    (new,) = variables(built("int new_mu = 2;"), "new_mu")
    assert old[1] == new[1]
    paths = save(waiting(old)), save(waiting(new, pid=2))
    assert lock_names(*paths) == ["old_mu", "new_mu"]
    assert lock_names(f"--diff_base={paths[0]}", paths[1]) == ["new_mu", "old_mu"]
    assert lock_names(save(waiting(old, new))) == [f"app+{old[1]:#x}"] * 2


def test_other_build_gives_no_name(save, tmp_path):
    ((binary, address),) = variables(built("int mu;"), "mu")
    path = save(waiting((Binary(shutil.copy(binary.path, tmp_path)), address)))
    shutil.copy(built("int other;").path, tmp_path)
    assert lock_names(path) == [f"app+{address:#x}"]


def test_stripped_file_gains_names_later(save, tmp_path):
    ((binary, address),) = variables(built("int mu;"), "mu")
    run("objcopy", "--only-keep-debug", binary.path, tmp_path / "symbols")
    run("strip", "-o", tmp_path / "app", binary.path)
    path = save(saved(save(waiting((Binary(tmp_path / "app"), address)))))
    assert lock_names(path) == [f"app+{address:#x}"]
    assert lock_names(f"--debug-file={tmp_path / 'symbols'}", path) == ["mu"]


def test_variable_named_like_its_file_is_named_once(save):
    binary = built("int mu = 1, app[99999];")
    (_, mutex), (_, start) = variables(binary, "mu")[0], variables(binary, "app")[0]
    path = save(saved(save(waiting((binary, start + mutex)))))
    assert lock_names(path) == [f"app+{mutex}"]
