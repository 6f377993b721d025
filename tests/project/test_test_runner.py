"""The closing line, the treatment of skips in CI, and the quick tier."""

import shutil
import sys

import pytest

from harness import ROOT, TESTS, run

PYTEST = [sys.executable, "-B", "-m", "pytest", "-q"]
PASSES = "def test_passes(): pass"
SKIPS = {
    "in a test": "def test_skips(): pytest.skip({!r})",
    "by a mark": "@pytest.mark.skipif(True, reason={!r})\ndef test_skips(): pass",
    "a whole file": "pytest.skip({!r}, allow_module_level=True)",
}


@pytest.fixture
def outcome_of(tmp_path):
    """Returns the status and the closing line of a run of one passing test and one more file."""

    def run_file(text, ci):
        shutil.copy(TESTS / "conftest.py", tmp_path)
        (tmp_path / "test_first.py").write_text(PASSES)
        (tmp_path / "test_second.py").write_text(f"import pytest\n{text}")
        options = ["--continue-on-collection-errors"]
        settings = {"CI": ci, "PYTHONPATH": TESTS}
        result = run(*PYTEST, *options, cwd=tmp_path, env=settings, check=False)
        return result.returncode, result.stdout.splitlines()[-1]

    return run_file


def test_the_closing_line_counts_skips_if_there_are_any(outcome_of):
    assert outcome_of(PASSES, ci=None) == (0, "2 passed, 0 failed")
    skips = SKIPS["in a test"].format("go is not installed")
    assert outcome_of(skips, ci=None) == (0, "1 passed, 0 failed, 1 skipped")


@pytest.mark.parametrize("way", SKIPS)
def test_in_ci_a_skip_needs_an_excuse(outcome_of, way):
    unexcused, excused = (SKIPS[way].format(why) for why in ("go is not installed", "needs root"))
    assert outcome_of(unexcused, ci="true") == (1, "1 passed, 1 failed")
    assert outcome_of(excused, ci="true") == (0, "1 passed, 0 failed, 1 skipped")


def test_the_quick_tier_reaches_every_folder_of_the_library_and_much_of_symprof():
    def collect(*options):
        lines = run(*PYTEST, "--collect-only", *options, cwd=ROOT).stdout.splitlines()
        return [line.partition("::")[0] for line in lines if "::" in line]

    def library_folders(paths):
        return {(ROOT / path).parent for path in paths if path.startswith("tests/libsampler/")}

    default, quick = collect(), collect("--quick")
    assert library_folders(quick) == library_folders(default)
    assert sum("/symprof/" in path for path in quick) > 100
    assert len(quick) < len(default) / 2
