from harness.scratch import scratch  # noqa: F401
