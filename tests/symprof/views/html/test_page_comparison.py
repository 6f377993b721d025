"""Comparisons in the page."""

import pytest

from harness.picture_profiles import before_and_after


@pytest.mark.firefox_too
def test_comparison(page, tmp_path):
    page.open(*before_and_after(tmp_path))
    rows = {row[-2]: row[:2] for row in page.rows()}
    assert rows["grew"] == ["+3.00 s", "+30.0%"]
    assert rows["gone"] == ["−1.00 s", "−10.0%"]
    assert page.point(2, 10) == ("grew", "+3.00 s (+30.0%) ± 519 ms")
    assert page.point(2, 50)[1].endswith("within sampling error")
    assert page.point(2, 98)[0] == "gone"
    grew, steady, shrank = (page.colour(2, percent) for percent in (10, 50, 80))
    assert grew[0] - grew[2] > 50 and shrank[2] - shrank[0] > 50 and abs(steady[0] - steady[2]) < 20
