"""The benchmarks. `make bench` runs them; docs/benchmarks.md gives their method."""
