ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/libsampler -I$(srcdir)/libsampler/include
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)

bin_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = \
	.ci \
	.clang-format \
	.clang-tidy \
	.flake8 \
	.gitignore \
	README.md \
	pyproject.toml \
	tools/setup

include libsampler/local.mk
if BUILD_TOOLS
include tools/symprof/local.mk
endif
include tests/local.mk
include docs/local.mk
include examples/local.mk
include tools/packaging/local.mk

# Whole folders are distributed, without what running the tests left in them.
dist-hook:
	find '$(distdir)' -type d -exec chmod u+w {} \;
	find '$(distdir)' \( -name __pycache__ -o -name .deps -o -name .libs -o -name .dirstamp \
		-o -name '*.o' \) -prune -exec rm -rf {} +
	cd '$(distdir)' && rm -f $(check_PROGRAMS)
