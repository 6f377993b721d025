"""Other projects' readers of timelines, which `npm ci` installs."""

import base64
import contextlib
import json
import re
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterator

import pytest

from .browser import chromium
from .commands import require_program, run
from .paths import ROOT

PATIENCE = 120  # seconds


def _package_file(path: str) -> Path:
    file = ROOT / "node_modules" / path
    return file if file.exists() else pytest.skip(f"{path} is not installed: run npm ci")


def _wait_for(what: str, find: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


@contextlib.contextmanager
def firefox_profiler(path: Path) -> Iterator[Callable[..., Any]]:
    """Loads the file with Mozilla's importer, and gives a function that runs its queries."""
    program = require_program("node"), _package_file(".bin/profiler-cli")

    # The folder holds a socket, whose path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        settings = {"PROFILER_CLI_NO_SYMBOLICATE": 1, "PROFILER_CLI_SESSION_DIR": folder}

        def query(*words: str) -> Any:
            return json.loads(run(*program, *words, "--json", env=settings).stdout)

        def has_loaded() -> bool:
            return run(*program, "profile", "info", env=settings, check=False).returncode == 0

        try:
            # On a busy machine this gives up early, while the daemon that it started goes on.
            loading = run(*program, "load", path, env=settings, check=False)
            _wait_for(f"the importer: {loading.stderr}", has_loaded)
            yield query
        finally:
            run(*program, "stop", "--all", env=settings, check=False)


def speedscope_tables(path: Path) -> dict[str, dict[str, tuple[str, str]]]:
    """Maps each thread's title to the rows of its table: each function's total and self time."""
    page = _package_file("speedscope/dist/release/index.html")
    script = path.with_suffix(".js")
    content = base64.b64encode(path.read_bytes()).decode()
    script.write_text(f"speedscope.loadFileFromBase64({json.dumps(path.name)}, '{content}')")
    read_rows = """return [...document.querySelectorAll('tr')]
        .map(row => [...row.querySelectorAll('td')].map(cell => cell.textContent))
        .filter(cells => cells[0]?.includes('%'))"""
    tables = {}

    with chromium() as browser:
        driver = browser.driver

        def press(key: str) -> None:
            driver.find_element("tag name", "body").send_keys(key)

        def shown_title(number: int) -> Any:
            return re.search(
                rf"(.*?) ?\({number}/(\d+)\)", driver.find_element("tag name", "body").text
            )

        driver.get(f"{page.resolve().as_uri()}#localProfilePath={script}")
        count = int(_wait_for("speedscope to load", lambda: shown_title(1))[2])
        press("3")
        for number in range(1, count + 1):
            title = _wait_for("the next thread", lambda: shown_title(number))[1]
            rows = _wait_for("a table", lambda: driver.execute_script(read_rows))
            tables[title] = {name: (total.split()[0], own.split()[0]) for total, own, name in rows}
            press("n")
    return tables
