ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/libsampler -I$(srcdir)/libsampler/include
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)

bin_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .ci/lint .clang-format .clang-tidy .flake8 .gitignore pyproject.toml \
	tools/setup/packages.txt

include libsampler/local.mk
if BUILD_TOOLS
include tools/symprof/local.mk
endif
include tests/local.mk
