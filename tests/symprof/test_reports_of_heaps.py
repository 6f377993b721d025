"""From a program that allocates to a report, with nothing made up."""

import re

from harness import compile_source, require_program, run, symprof
from harness.paths import HEAP_LIBRARY
from harness.report_reading import report

CXX = r"""
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

void *volatile kept;

__attribute__((noinline)) void forget()
{
    kept = strdup("fifteen letters"); /* copies */
    kept = new char[1000]; /* arrays */
}

__attribute__((noinline)) void churn()
{
    std::vector<int> numbers(5000); /* vectors */
    kept = numbers.data();
}

int main()
{
    for (int i = 0; i < 10; i++)
        forget();
    std::thread([] { churn(), churn(), churn(); }).join();
    puts("done");
}
"""

RUST = """
fn forget() {
    std::mem::forget(vec![1u8; 700]); // vectors
    std::mem::forget(Box::new([0u8; 300])); // boxes
}

fn main() {
    forget();
    println!("done");
}
"""


def record(program, folder):
    run(program, env={"LD_PRELOAD": HEAP_LIBRARY, "HEAPPROFILE": folder / "out"})
    return folder / "out.heap.prof"


def line_of(source, mark):
    return source[: source.index(f" {mark}")].count("\n") + 1


def leaks_by_line(profile):
    """Returns the bytes and blocks of each of the program's rows, and the text after them."""
    text = symprof("--leaks", "--unit=B", profile).stdout
    own, runtimes = text.split("Kept by the runtime libraries")
    rows = re.findall(r"^ *(\d+)B +\S+% +(\d+)  .*?(?::(\d+).*)?$", own, re.MULTILINE)
    return {int(line or 0): (int(size), int(blocks)) for size, blocks, line in rows}, runtimes


def test_a_cxx_program(tmp_path):
    profile = record(compile_source(CXX, "program.cc", flags=["-g", "-pthread"]), tmp_path)
    own, runtimes = leaks_by_line(profile)
    assert own == {line_of(CXX, "copies"): (160, 10), line_of(CXX, "arrays"): (10000, 10)}
    assert all(kept in runtimes for kept in ("stdio buffers", "emergency pool", "thread-local"))

    callers = symprof("--alloc_space", "--unit=B", "--callers=malloc", profile).stdout
    assert re.search(rf"\n +60000B .*%  churn \S+:{line_of(CXX, 'vectors')}\n", callers)
    names = [node["name"] for node in report("--alloc_space", profile)["nodes"]]
    assert not [name for name in names if re.match("operator new|[mc]alloc", name)]


def test_a_rust_program(tmp_path):
    (tmp_path / "app.rs").write_text(RUST)
    run(require_program("rustc"), "-g", "app.rs", cwd=tmp_path)
    profile = record(tmp_path / "app", tmp_path)
    own, _ = leaks_by_line(profile)
    assert own[line_of(RUST, "vectors")] == (700, 1) and own[line_of(RUST, "boxes")] == (300, 1)
    names = [node["name"] for node in report("--alloc_space", profile)["nodes"]]
    assert not [name for name in names if re.search("__rust_alloc|__rdl_|^alloc::alloc::", name)]
