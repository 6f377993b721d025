# pytest runs every test, the cmocka programs in check_PROGRAMS included.
PYTEST = /usr/bin/python3 -B -m pytest

check-local:
	SAMPLER_BUILD='$(abs_builddir)' $(PYTEST) '$(abs_srcdir)/tests' $(PYTEST_FLAGS)

clean-local:
	rm -rf demo ports sysroots test-programs

EXTRA_DIST += \
	pytest.ini \
	tests/conftest.py \
	tests/bench \
	tests/fixtures \
	tests/fuzz \
	tests/harness \
	tests/hosts \
	tests/project \
	tests/run.sh \
	tests/symprof

include tests/bench/local.mk
include tests/libsampler/local.mk
