"""Headless Chromium, for pages in files."""

import contextlib
from typing import Any, Iterator

import pytest

from .commands import require_program

FLAGS = [
    "--headless",
    "--no-sandbox",  # it cannot start for root or in most containers, and the pages are our own
    "--disable-gpu",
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


def set_viewport(driver: Any, width: int, height: int) -> None:
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


@contextlib.contextmanager
def chromium() -> Iterator[Any]:
    """Gives a Selenium driver, or skips the test."""
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = require_program("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS:
        options.add_argument(flag)
    service = webdriver.chrome.service.Service(require_program("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver
