"""Names from Go's own table, in a program that has no symbols."""

import shutil
from pathlib import Path

import pytest

from harness import run
from harness.attaching import go_program
from harness.binaries import Binary

NAMES = ["main.grow", "main.work", "encoding/json.Marshal", "runtime.mallocgc"]


@pytest.fixture
def stripped(tmp_path):
    run("strip", shutil.copy(go_program(), tmp_path / "app"))
    return tmp_path / "app"


def test_a_stripped_program_keeps_its_names(stripped):
    extents = [Binary(go_program()).extent(name) for name in NAMES]
    assert Binary(stripped).names(extent[0] for extent in extents) == NAMES
    assert Binary(stripped).names(extent[-1] for extent in extents) == NAMES


@pytest.mark.parametrize("field", [1, 4, 8], ids=["count", "names", "functions"])
def test_a_damaged_table_does_no_harm(stripped, field):
    image = bytearray(stripped.read_bytes())
    section = Binary(stripped).sections[".gopclntab"]
    mapping = Binary(stripped).mapping
    at = section.start - mapping.start + mapping.offset + 8 * field
    image[at : at + 8] = b"\xff" * 7 + b"\x7f"
    Path(stripped).write_bytes(image)
    (name,) = Binary(stripped).names([Binary(go_program()).address("main.grow")])
    assert name == "main.grow" if field == 1 else name.startswith("app+0x")
