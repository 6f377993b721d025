"""Each folder uses only the layers below it, and no modules use each other in a circle."""

import graphlib
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pytest

from harness import ROOT, run
from harness.paths import SYMPROF


@dataclass(frozen=True)
class Tree:
    """`layers` lists folders, lowest first. Folders that share a layer may not use each other.

    A file belongs to the nearest listed folder above it, and "." is the top of the tree.
    """

    root: Path
    layers: list[list[str]]


TREES = {
    "libsampler": Tree(
        ROOT / "libsampler",
        [
            ["include", "base"],
            ["format"],
            ["dwarf"],
            ["modules"],
            ["unwind", "waits", "store", "signals"],
            ["threads"],
            ["sources"],
            ["sources/ticks"],
            ["sources/cpu", "sources/wall", "sources/heap", "output"],
            ["control"],
            ["interpose"],
        ],
    ),
    "symprof": Tree(
        ROOT / "tools/symprof",
        [
            ["util"],
            ["profile"],
            ["input", "symbols"],
            ["analysis", "follow", "outside"],
            ["views"],
            ["views/text", "views/graph", "views/flame", "views/html", "views/export"],
            ["commands"],
            ["commands/report", "commands/record", "commands/watch", "commands/agent"],
            ["cli"],
        ],
    ),
}

# A file, and one that it uses. Both are relative to the root of their tree.
Use = tuple[PurePosixPath, PurePosixPath]


def sources(tree: Tree) -> list[PurePosixPath]:
    return sorted(PurePosixPath(path.relative_to(tree.root)) for path in tree.root.rglob("*.[chS]"))


def includes(tree: Tree) -> list[Use]:
    """Looks beside the file and then at the root, as the compiler does."""
    root = tree.root.resolve()
    uses = []
    for source in sources(tree):
        text = (root / source).read_text()
        for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', text, re.M):
            candidates = (root / source.parent / name).resolve(), (root / name).resolve()
            found = next((path for path in candidates if path.is_file()), None)
            if found and root in found.parents:
                uses.append((source, PurePosixPath(found.relative_to(root))))
    return uses


def calls(objects: dict[PurePosixPath, Path]) -> list[Use]:
    """Finds what includes hide: a function that is declared in the header of another module."""
    definers, needs = {}, []
    for source, path in objects.items():
        for line in run("nm", "--extern-only", "--portability", path).stdout.splitlines():
            symbol, kind = line.split()[:2]
            if kind == "U":
                needs.append((source, symbol))
            else:
                definers[symbol] = source
    return sorted({(source, definers[symbol]) for source, symbol in needs if symbol in definers})


def layer_violations(tree: Tree, uses: list[Use]) -> list[str]:
    heights = {folder: height for height, layer in enumerate(tree.layers) for folder in layer}
    folders = {
        source: next((str(above) for above in source.parents if str(above) in heights), None)
        for source in {*sources(tree), *(used for _, used in uses)}
    }
    unplaced = sorted(f"{source} is in no layer" for source in folders if not folders[source])
    return unplaced or [
        f"{user} uses {used}"
        for user, used in uses
        if folders[user] != folders[used] and heights[folders[used]] >= heights[folders[user]]
    ]


def circle(uses: list[Use]) -> set[str]:
    """The modules of one circle, if there is any. NAME.c and NAME.h are one module."""
    graph = graphlib.TopologicalSorter()
    for use in uses:
        user, used = (str(path.with_suffix("")) for path in use)
        if user != used:
            graph.add(user, used)
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        return set(error.args[1])
    return set()


@pytest.mark.parametrize("name", TREES)
def test_includes_point_downward(name):
    tree = TREES[name]
    assert [f for layer in tree.layers for f in layer if not (tree.root / f).is_dir()] == []
    assert includes(tree)
    assert layer_violations(tree, includes(tree)) == []


def test_symprof_modules_form_no_circle():
    tree = TREES["symprof"]
    targets = {"main": "symprof", "agent_main": "symprof_agent"}
    objects = {
        source: SYMPROF.parent
        / source.with_name(f"{targets.get(source.stem, 'libsymprof_a')}-{source.stem}.o")
        for source in sources(tree)
        if source.suffix == ".c" and source.name != "page_assets.c"
    }
    uses = includes(tree) + calls(objects)
    assert circle(uses) == set()
    assert layer_violations(tree, uses) == []


@pytest.fixture
def made_up(tmp_path):
    """Returns a sound tree, with some files added or replaced."""

    def write(changes):
        files = {
            "low/a.h": "#include <stdio.h>",
            "low/a.c": '#include "low/a.h"',
            "left/b.h": '#include "low/a.h"',
            "left/inner/c.h": '#include "left/b.h"',
            "right/d.h": '#include "another/tree.h"',
            "top/e.h": '#include "left/inner/c.h"\n#include "right/d.h"',
        }
        for name, text in {**files, **changes}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")
        return Tree(tmp_path, [["low"], ["left", "right"], ["top"]])

    return write


@pytest.mark.parametrize(
    "changes, expected",
    [
        ({}, []),
        ({"low/a.c": '#include "top/e.h"'}, ["low/a.c uses top/e.h"]),
        ({"low/a.c": '#  include "../top/e.h"'}, ["low/a.c uses top/e.h"]),
        ({"low/a.h": "#include <left/inner/c.h>"}, ["low/a.h uses left/inner/c.h"]),
        ({"right/d.h": '#include "left/b.h"'}, ["right/d.h uses left/b.h"]),
        ({"stray/f.c": ""}, ["stray/f.c is in no layer"]),
    ],
    ids=["sound", "upward", "relative", "angle brackets", "sideways", "unlisted"],
)
def test_a_violation_is_caught(made_up, changes, expected):
    tree = made_up(changes)
    assert layer_violations(tree, includes(tree)) == expected


def test_a_circle_of_includes_is_caught(made_up):
    assert circle(includes(made_up({}))) == set()
    tree = made_up({"low/a.c": '#include "f.h"', "low/f.h": "", "low/f.c": '#include "low/a.h"'})
    assert circle(includes(tree)) == {"low/a", "low/f"}


def test_a_circle_of_calls_is_caught(tmp_path):
    objects = {}
    for own, other in ("a", "b"), ("b", "a"):
        path = objects[PurePosixPath(f"{own}.c")] = tmp_path / f"{own}.o"
        text = f"void {other}(void); void {own}(void) {{ {other}(); }}"
        run("gcc", "-c", "-xc", "-", "-o", path, input=text)
    assert circle(calls(objects)) == {"a", "b"}
