"""Real programs give the same output and status as without us, and a sensible profile."""

import ctypes.util
import random
import shutil
from pathlib import Path

import pytest

from harness import LIBRARY, SHARED_PROGRAMS, TESTS, require_program, run
from harness.pprof import marked
from harness.profiled import MODES, host, in_module, labelled, profiled, script, seconds, share
from harness.profiled import under
from harness.tolerance import assert_parts, assert_times

RUNTIMES = Path(__file__).parent / "programs/runtimes"


@pytest.fixture(params=MODES)
def compare(request):
    """Runs a command without and with the library; returns the profile of its running time."""

    def run_both(*command, **settings):
        alone = run(*command, check=False)
        result = profiled(command, check=False, **MODES[request.param], **settings)
        assert (result.status, result.stderr) == (alone.returncode, alone.stderr)
        assert result.stdout == alone.stdout != ""
        profile = result.profile
        profile.samples = [s for s in profile.samples if not labelled(state="blocked")(s)]
        # The rest is spent in fork, exec and the loader, before the library starts.
        assert seconds(profile) > 0.8 * result.cpu_seconds
        assert share(profile, marked("[lost")) < 0.1
        return profile

    return run_both


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Returns the folder in which a build command has been run, once."""
    folders = {}

    def build(tool, *arguments):
        if tool not in folders:
            folder = tmp_path_factory.mktemp(tool)
            run(require_program(tool), *arguments, cwd=folder, timeout=300)
            folders[tool] = folder
        return folders[tool]

    return build


def write_text(path, size):
    words = random.Random(1)
    Path(path).write_text("".join(f"{words.getrandbits(20):07}\n" for _ in range(size // 8)))


def test_xz_workers_that_block_every_signal(compare):
    write_text("input", 1_500_000)
    command = f"{require_program('xz')} -T2 --block-size=300000 -c input | cksum"
    profile = compare("sh", "-c", command)
    assert share(profile, in_module("liblzma")) > 0.85
    assert share(profile, lambda sample: sample.labels.get("tid") == sample.labels["pid"]) < 0.1


def test_node(compare):
    profile = compare(require_program("node"), RUNTIMES / "workers.mjs")
    assert len({sample.labels.get("tid") for sample in profile.samples} - {None}) >= 2


def test_node_s_builtins_have_names_though_they_run_from_a_copy():
    sorting = "for (let i = 0; i < 20; i++) [...Array(50000).keys()].map(String).reverse().sort()"
    profile = profiled([require_program("node"), "-e", sorting]).profile
    assert share(profile, lambda sample: sample.leaf == "[generated code]") < 0.2


def test_java(compare, built):
    classes = built("javac", "-d", ".", RUNTIMES / "Workers.java")
    profile = compare(require_program("java"), "-XX:-UsePerfData", "-cp", classes, "Workers")
    assert share(profile, labelled(thread="cruncher")) > 0.3


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_python_multiprocessing(compare, method):
    profile = compare(require_program("/usr/bin/python3"), RUNTIMES / "worker_pool.py", method)
    assert len({sample.labels["pid"] for sample in profile.samples}) >= 3
    assert share(profile, under("_PyEval_EvalFrameDefault")) > 0.7


def test_rust(compare, built):
    profile = compare(built("rustc", "-O", RUNTIMES / "workers.rs") / "workers")
    assert share(profile, under("workers::crunch")) > 0.8


def test_go_with_cgo(compare, built):
    profile = compare(built("go", "build", RUNTIMES / "workers.go") / "workers")
    assert share(profile, under("crunch_in_c")) > 0.2
    assert share(profile, under("main.crunch")) > 0.2


def test_git(compare):
    write_text("input", 3_000_000)
    git = f"{require_program('git')} -c user.name=test -c user.email=test@example.org"
    steps = f"rm -rf .git; {git} init -q -b main; {git} add input; {git} commit -qm input"
    profile = compare("sh", "-c", f"{steps}; {git} repack -qadF; {git} ls-tree HEAD")
    assert share(profile, in_module("libz")) > 0.4


def test_bash(compare):
    steps = """trap 'echo caught' PROF USR1; kill -PROF $$; kill -USR1 $$; trap -p
        for ((i = 0; i < 100000; i++)); do ((sum += i)); done
        echo "$(echo $sum | cat)"; ls /proc/self/fd; sleep 0.05 & wait $!; exit 3"""
    profile = compare(require_program("bash"), "-c", steps)
    assert share(profile, under("execute_command_internal", "main")) > 0.7


def test_make(compare):
    for name in ("one", "two"):
        shutil.copy(SHARED_PROGRAMS / "library_calls.cc", f"{name}.cc")
    compiling = f"g++ -I{TESTS} -O2 -c $<"
    Path("Makefile").write_text(f"all: one.o two.o\n\t@cksum $^\n%.o: %.cc\n\t@{compiling}\n")
    assert share(compare(require_program("make"), "-B", "-j2"), in_module("cc1plus")) > 0.8


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", ["{ours} {theirs}", "{theirs} {ours}"])
def test_jemalloc(order, mode):
    theirs = ctypes.util.find_library("jemalloc") or pytest.skip("jemalloc is not installed")
    settings = {"LD_PRELOAD": order.format(ours=LIBRARY, theirs=theirs), **MODES[mode]}
    result = profiled([host("fork_tree")], MALLOC_CONF="background_thread:true", **settings)
    assert (result.stdout, result.stderr) == ("ok\n", "")
    assert seconds(result.profile, under("child_thread_work")) > 0.17
    assert_parts(result.profile, [("child_thread_work", 0.2, 2)], may_exceed=mode == "wall")


class TestAddressSanitizer:
    STEPS = "thread beta=100 end alpha=100 join fork delta=100 end"

    @pytest.mark.parametrize("frequency", [250, 4000])
    @pytest.mark.parametrize("runtime", ["shared", "preloaded first", "static"])
    def test_a_clean_program(self, runtime, frequency):
        flags = ["-fsanitize=address", *(["-static-libasan"] if runtime == "static" else [])]
        libraries = str(LIBRARY)
        if runtime == "preloaded first":
            libraries = f"{run('gcc', '-print-file-name=libasan.so').stdout.strip()} {LIBRARY}"
        command = script(self.STEPS, *flags)
        result = profiled(command, LD_PRELOAD=libraries, frequency=frequency, ASAN_OPTIONS=None)
        assert result.stderr == ""
        assert_times(result.profile, alpha=0.1, beta=0.1, delta=0.1)

    def test_a_fault_is_still_reported(self):
        command = script("alpha=100 crash", "-fsanitize=address", "-static-libasan")
        result = profiled(command, check=False)
        assert "AddressSanitizer: SEGV" in result.stderr and " in crash " in result.stderr
        assert_times(result.profile, alpha=0.1)
