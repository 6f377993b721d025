"""Headless Chromium and Firefox, for pages in files."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple

import pytest

from .commands import require_program
from .marionette import Marionette

CHROMIUM_FLAGS = [
    "--headless",
    "--no-sandbox",  # it cannot start for root or in most containers, and the pages are our own
    "--disable-gpu",
    "--disable-smooth-scrolling",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-smooth-scrolling",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
FIREFOX_PREFERENCES = {
    "marionette.port": 0,  # any free one
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "general.smoothScroll": False,
    "browser.dom.window.dump.enabled": True,  # prints what a script throws
}


class Browser(NamedTuple):
    driver: Any  # Selenium's
    set_viewport: Callable[[int, int], None]
    new_errors: Callable[[], list[str]]


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    """Skips the test if it is not installed."""
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = require_program("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    service = webdriver.chrome.service.Service(require_program("chromedriver"))

    def set_viewport(width: int, height: int) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def new_errors() -> list[str]:
        return [each["message"] for each in driver.get_log("browser") if each["level"] == "SEVERE"]

    with webdriver.Chrome(service=service, options=options) as driver:
        yield Browser(driver, set_viewport, new_errors)


@contextlib.contextmanager
def _running_firefox(folder: Path) -> Iterator[int]:
    """Gives the port that it listens on. All that it writes stays in the folder."""
    settings = (
        f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in FIREFOX_PREFERENCES.items()
    )
    (folder / "user.js").write_text("\n".join(settings))
    command = [require_program("firefox-esr"), "--headless", "--marionette", "--profile", folder]
    screen = {"MOZ_HEADLESS_WIDTH": "2600", "MOZ_HEADLESS_HEIGHT": "1600"}
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **screen}
    with open(folder / "log", "w") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        port, deadline = folder / "MarionetteActivePort", time.monotonic() + 120
        while not (port.exists() and port.read_text()):
            assert process.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        yield int(port.read_text())
    finally:
        process.terminate()
        process.wait()


@contextlib.contextmanager
def firefox() -> Iterator[Browser]:
    """Skips the test if it is not installed."""
    webdriver = pytest.importorskip("selenium.webdriver")

    def set_viewport(width: int, height: int) -> None:
        frame = driver.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        driver.set_window_size(width + frame[0], height + frame[1])

    def new_errors() -> list[str]:
        return [line for line in log if line.startswith("JavaScript error: file:")]

    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        _running_firefox(Path(folder)) as port,
        open(Path(folder) / "log", errors="replace") as log,
        webdriver.Remote(Marionette(port), options=webdriver.FirefoxOptions()) as driver,
    ):
        driver._is_remote = False  # or typing a file's name would try to upload that file
        yield Browser(driver, set_viewport, new_errors)
