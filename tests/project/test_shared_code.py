"""Tests share code through tests/harness alone, so that any folder can be moved by itself."""

import ast
import os
import re
from pathlib import Path

import pytest

from harness import TESTS

FOLDERS = ("bench", "fuzz", "harness", "hosts", "libsampler", "project", "symprof")


def sources(tests, *patterns):
    found = (path for name in FOLDERS for glob in patterns for path in (tests / name).rglob(glob))
    return sorted(found)


def imported_modules(path):
    """The first word of each absolute import. A relative one cannot leave its own package."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.split(".")[0]


def stray_imports(tests):
    ours = {part for path in tests.rglob("*.py") for part in path.relative_to(tests).parts}
    ours = {name.removesuffix(".py") for name in ours}
    # The harness's own modules are reached only under its name, so theirs may be anything.
    hidden = {path.stem for path in tests.glob("harness/**/*.py")}
    hidden |= {path.stem for path in tests.glob("bench/**/*.py")}
    return [
        f"{path.relative_to(tests)}: {module}"
        for path in sources(tests, "*.py")
        for module in imported_modules(path)
        if module in ours - hidden - {"harness"}
    ]


def stray_includes(tests):
    def is_stray(path, name):
        places = [Path(os.path.normpath(folder / name)) for folder in (path.parent, tests)]
        header = next((place for place in places if place.exists()), None)
        is_ours = header and tests in header.parents
        return is_ours and header.parent not in (path.parent, tests / "harness")

    return [
        f"{path.relative_to(tests)}: {name}"
        for path in sources(tests, "*.c", "*.cc", "*.h")
        for name in re.findall(r'^#include "(.*)"', path.read_text(), re.M)
        if is_stray(path, name)
    ]


def test_python_imports_only_from_the_harness():
    assert stray_imports(TESTS) == []


def test_c_includes_only_from_the_harness_and_its_own_folder():
    assert stray_includes(TESTS) == []


@pytest.mark.parametrize(
    "name, line",
    [
        ("test_it.py", "from helper import tool"),
        ("test_it.py", "import project.helper"),
        ("test_it.c", '#include "../project/helper.h"'),
        ("test_it.c", '#include "project/helper.h"'),
    ],
)
def test_a_stray_one_would_be_caught(name, line, tmp_path):
    files = {"project/helper.py": "", "project/helper.h": "", f"libsampler/{name}": line}
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    assert len(stray_imports(tmp_path) + stray_includes(tmp_path)) == 1
