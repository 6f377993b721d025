"""Adds our options, collects the C unit tests, and ends the run with one line of counts."""

import os
import shutil
import signal
import tempfile
from pathlib import Path
from typing import Iterator, Optional

import pytest

pytest.register_assert_rewrite("harness")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--quick", action="store_true", help="run the tier of about a minute")
    parser.addoption("--repeat", type=int, default=1, help="run each chosen test this many times")
    parser.addoption("--stress-seconds", type=int, default=2, help="length of each stress run")


def pytest_configure() -> None:
    # Background jobs and nohup ignore these, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


@pytest.fixture
def repetition() -> None:
    """Exists to be parametrized by --repeat."""


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if (count := metafunc.config.getoption("repeat")) > 1:
        metafunc.fixturenames.append("repetition")
        metafunc.parametrize("repetition", range(count))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Optional[pytest.File]:
    from harness.cmocka import CmockaProgram

    if file_path.match("test_*.c"):
        return CmockaProgram.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    from harness import quick_tier

    if config.getoption("quick"):
        chosen = quick_tier.choose(items)
        config.hook.pytest_deselected(items=list(set(items) - set(chosen)))
        items[:] = chosen


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Iterator[None]:
    from harness.skips import fail_unless_excused

    fail_unless_excused((yield).get_result())


# A whole file may skip as it is imported.
pytest_make_collect_report = pytest_runtest_makereport


def pytest_unconfigure(config: pytest.Config) -> None:
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or not reporter.stats:
        return
    passed, failed, errors, skipped = (
        len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
    )
    skips = f", {skipped} skipped" if skipped else ""
    reporter.write_line(f"{passed} passed, {failed + errors} failed{skips}")


@pytest.fixture
def ordinary_user(monkeypatch):
    """Moves to a folder that anyone may write, and runs programs there without privileges."""
    from harness.profiled import OrdinaryUser

    folder = Path(tempfile.mkdtemp(prefix="sampler-test-"))
    folder.chmod(0o1777 if os.geteuid() == 0 else 0o700)
    monkeypatch.chdir(folder)
    yield OrdinaryUser(folder)
    shutil.rmtree(folder)
