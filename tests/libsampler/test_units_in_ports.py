"""The library's unit tests, on the other processors."""

import pytest

from harness import ROOT, TESTS
from harness.ports import AARCH64, I386


@pytest.mark.slow
@pytest.mark.parametrize("port", [I386, AARCH64], ids=lambda port: port.name)
def test_unit_tests(port):
    sources = sorted(TESTS.glob("libsampler/**/test_*.c"))
    programs = [source.relative_to(ROOT).with_suffix("") for source in sources]
    assert programs
    port.build()
    port.make(*programs)
    for program in programs:
        port.run(port.folder / program)
