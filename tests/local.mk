# pytest runs every test, the cmocka programs in check_PROGRAMS included.
PYTEST = /usr/bin/python3 -B -m pytest

check-local:
	SAMPLER_BUILD='$(abs_builddir)' $(PYTEST) '$(abs_srcdir)/tests' $(PYTEST_FLAGS)

clean-local:
	rm -rf demo ports sysroots test-programs

EXTRA_DIST += \
	pytest.ini \
	tests/conftest.py \
	tests/harness \
	tests/run.sh \
	tests/system/ports \
	tests/system/project
	tests/harness/__init__.py \
	tests/harness/cmocka.py \
	tests/harness/commands.py \
	tests/harness/compiling.py \
	tests/harness/fuzzing.py \
	tests/harness/paths.py \
	tests/harness/pprof.py \
	tests/harness/wire.py

include tests/bench/local.mk
include tests/hosts/local.mk
