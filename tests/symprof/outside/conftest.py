import pytest

from harness.attaching import require_perf
from harness.scratch import scratch  # noqa: F401


@pytest.fixture(autouse=True)
def perf_events(scratch):  # noqa: F811
    require_perf()
