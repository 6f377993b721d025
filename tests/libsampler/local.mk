# The cmocka programs.
UNIT_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tests
LIBRARY_UNIT_LIBS = libsampler/libsigsafe.la -lcmocka
MADE_UP_CODE = tests/harness/made_up_code.c

EXTRA_DIST += tests/libsampler

check_PROGRAMS += tests/libsampler/format/test_live_pprof
tests_libsampler_format_test_live_pprof_SOURCES = tests/libsampler/format/test_live_pprof.c
tests_libsampler_format_test_live_pprof_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_libsampler_format_test_live_pprof_LDADD = $(LIBRARY_UNIT_LIBS)
tests_libsampler_format_test_live_pprof_LDFLAGS = -Wl,--wrap=arch_syscall

check_PROGRAMS += tests/libsampler/dwarf/test_cfi
tests_libsampler_dwarf_test_cfi_SOURCES = tests/libsampler/dwarf/test_cfi.c $(MADE_UP_CODE)
tests_libsampler_dwarf_test_cfi_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_libsampler_dwarf_test_cfi_LDADD = $(LIBRARY_UNIT_LIBS)

check_PROGRAMS += tests/libsampler/dwarf/test_expression
tests_libsampler_dwarf_test_expression_SOURCES = tests/libsampler/dwarf/test_expression.c $(MADE_UP_CODE)
tests_libsampler_dwarf_test_expression_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_libsampler_dwarf_test_expression_LDADD = $(LIBRARY_UNIT_LIBS)

check_PROGRAMS += tests/libsampler/unwind/test_walk
tests_libsampler_unwind_test_walk_SOURCES = tests/libsampler/unwind/test_walk.c $(MADE_UP_CODE)
tests_libsampler_unwind_test_walk_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_libsampler_unwind_test_walk_LDADD = $(LIBRARY_UNIT_LIBS)

check_PROGRAMS += tests/libsampler/sources/test_ledger
tests_libsampler_sources_test_ledger_SOURCES = tests/libsampler/sources/test_ledger.c
tests_libsampler_sources_test_ledger_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_libsampler_sources_test_ledger_LDADD = $(LIBRARY_UNIT_LIBS)

check_PROGRAMS += tests/libsampler/format/test_live_reader
tests_libsampler_format_test_live_reader_SOURCES = tests/libsampler/format/test_live_reader.c
tests_libsampler_format_test_live_reader_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_libsampler_format_test_live_reader_LDADD = $(LIBRARY_UNIT_LIBS)

check_PROGRAMS += tests/libsampler/sources/heap/test_weights
tests_libsampler_sources_heap_test_weights_SOURCES = tests/libsampler/sources/heap/test_weights.c
tests_libsampler_sources_heap_test_weights_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_libsampler_sources_heap_test_weights_LDADD = libsampler/libheapsafe.la -lcmocka -lm

check_PROGRAMS += tests/libsampler/store/test_timeline
tests_libsampler_store_test_timeline_SOURCES = tests/libsampler/store/test_timeline.c
tests_libsampler_store_test_timeline_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_libsampler_store_test_timeline_LDADD = $(LIBRARY_UNIT_LIBS)
