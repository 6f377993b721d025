import pytest

from harness import browser
from harness.picture_profiles import shop
from harness.report_page import Page


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox_too"):
        metafunc.parametrize("page", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="session")
def chromium():
    with browser.chromium() as started:
        yield started


@pytest.fixture(scope="session")
def firefox():
    with browser.firefox() as started:
        yield started


@pytest.fixture
def page(request, tmp_path):
    """Fails the test if the page throws, or tries to fetch anything."""
    chosen = request.getfixturevalue(getattr(request, "param", "chromium"))
    yield Page(chosen, tmp_path)
    chosen.driver.execute_script("if (location.protocol === 'file:') localStorage.clear()")
    assert chosen.new_errors() == []


@pytest.fixture
def shop_profile(tmp_path):
    source = tmp_path / "shop.c"
    source.write_bytes(b"".join(b"\tstep(%d);\r\n" % line for line in range(1, 101)))
    return shop(str(source)).write(tmp_path / "shop.prof")
