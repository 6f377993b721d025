# make bench BENCH='handler --rounds 3'; BENCH=--help lists the parts.
.PHONY: bench
bench: all
	@SAMPLER_BUILD='$(abs_builddir)' PYTHONPATH='$(abs_srcdir)/tests' \
		/usr/bin/python3 -B -m bench $(BENCH)

EXTRA_DIST += \
	tests/bench/__init__.py \
	tests/bench/__main__.py \
	tests/bench/measuring.py \
	tests/bench/parts/__init__.py \
	tests/bench/parts/handler.py \
	tests/bench/parts/memory.py \
	tests/bench/parts/sleepers.py \
	tests/bench/parts/stacks.py \
	tests/bench/parts/startup.py \
	tests/bench/parts/stolen.py \
	tests/bench/profilers.py \
	tests/bench/programs/do_nothing.c \
	tests/bench/programs/empty_handler.c \
	tests/bench/programs/handler_time.c \
	tests/bench/programs/idle_threads.c \
	tests/bench/programs/stolen.c \
	tests/bench/programs/stopwatch.c \
	tests/bench/real_programs.py \
	tests/bench/whole_stacks.py \
	tests/bench/workloads/work.cc \
	tests/bench/workloads/work.py \
	tests/bench/workloads/work.sql
