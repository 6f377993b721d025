LIBRARY_UNIT_LIBS = libsampler/libsigsafe.la libsampler/libformat.la -lcmocka
MADE_UP_CODE = tests/unit/library/made_up_code.c tests/unit/library/made_up_code.h

EXTRA_DIST += tests/unit/library/unit.h

check_PROGRAMS += tests/unit/library/test_cfi
tests_unit_library_test_cfi_SOURCES = tests/unit/library/test_cfi.c $(MADE_UP_CODE)
tests_unit_library_test_cfi_LDADD = $(LIBRARY_UNIT_LIBS)

check_PROGRAMS += tests/unit/library/test_expression
tests_unit_library_test_expression_SOURCES = tests/unit/library/test_expression.c $(MADE_UP_CODE)
tests_unit_library_test_expression_LDADD = $(LIBRARY_UNIT_LIBS)

check_PROGRAMS += tests/unit/library/test_ledger
tests_unit_library_test_ledger_SOURCES = tests/unit/library/test_ledger.c
tests_unit_library_test_ledger_LDADD = $(LIBRARY_UNIT_LIBS)

check_PROGRAMS += tests/unit/library/test_live_pprof
tests_unit_library_test_live_pprof_SOURCES = tests/unit/library/test_live_pprof.c
tests_unit_library_test_live_pprof_LDADD = $(LIBRARY_UNIT_LIBS)
tests_unit_library_test_live_pprof_LDFLAGS = -Wl,--wrap=mmap,--wrap=mmap64,--wrap=mremap,--wrap=munmap

check_PROGRAMS += tests/unit/library/test_walk
tests_unit_library_test_walk_SOURCES = tests/unit/library/test_walk.c $(MADE_UP_CODE)
tests_unit_library_test_walk_LDADD = $(LIBRARY_UNIT_LIBS)
