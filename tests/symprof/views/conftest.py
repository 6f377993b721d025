import pytest

from harness.browser import chromium
from harness.picture_profiles import shop
from harness.report_page import Page


@pytest.fixture(scope="session")
def browser():
    with chromium() as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    """Fails the test if the page throws, or tries to fetch anything."""
    yield Page(browser, tmp_path)
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.fixture
def shop_profile(tmp_path):
    source = tmp_path / "shop.c"
    source.write_bytes(b"".join(b"\tstep(%d);\r\n" % line for line in range(1, 101)))
    return shop(str(source)).write(tmp_path / "shop.prof")
