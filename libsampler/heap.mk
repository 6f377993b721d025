# libsampler_heap is the whole library, with the heap source and the allocator's wrappers added. So
# one preloaded file serves, and a CPU profile alone never pays for those wrappers.

# What runs inside malloc and free, or in the handler of HEAPPROFILESIGNAL. It is signal-safe.
noinst_LTLIBRARIES += libsampler/libheapsafe.la
libsampler_libheapsafe_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libheapsafe_la_SOURCES = \
	libsampler/control/heap/dumps.c \
	libsampler/control/heap/dumps.h \
	libsampler/output/heap_text.c \
	libsampler/output/heap_text.h \
	libsampler/sources/heap/blocks.c \
	libsampler/sources/heap/blocks.h \
	libsampler/sources/heap/carry.c \
	libsampler/sources/heap/carry.h \
	libsampler/sources/heap/countdown.c \
	libsampler/sources/heap/countdown.h \
	libsampler/sources/heap/counters.c \
	libsampler/sources/heap/counters.h \
	libsampler/sources/heap/events.c \
	libsampler/sources/heap/events.h \
	libsampler/sources/heap/filter.h \
	libsampler/sources/heap/heap.c \
	libsampler/sources/heap/heap.h \
	libsampler/sources/heap/inherit.c \
	libsampler/sources/heap/inherit.h \
	libsampler/sources/heap/levels.c \
	libsampler/sources/heap/levels.h \
	libsampler/sources/heap/lock.c \
	libsampler/sources/heap/lock.h \
	libsampler/sources/heap/mappings.c \
	libsampler/sources/heap/mappings.h \
	libsampler/sources/heap/pace.c \
	libsampler/sources/heap/pace.h \
	libsampler/sources/heap/places.c \
	libsampler/sources/heap/places.h \
	libsampler/sources/heap/table.c \
	libsampler/sources/heap/table.h \
	libsampler/sources/heap/upkeep.c \
	libsampler/sources/heap/upkeep.h \
	libsampler/sources/heap/weights.c \
	libsampler/sources/heap/weights.h

noinst_LTLIBRARIES += libsampler/libheapcore.la
libsampler_libheapcore_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libheapcore_la_LIBADD = libsampler/libheapsafe.la
libsampler_libheapcore_la_SOURCES = \
	libsampler/control/heap/api.c \
	libsampler/control/heap/life.c \
	libsampler/control/heap/life.h \
	libsampler/control/heap/settings.c \
	libsampler/control/heap/settings.h

HEAP_WRAPPERS = \
	libsampler/interpose/heap/allocator.c \
	libsampler/interpose/heap/allocator.h \
	libsampler/interpose/heap/c_functions.c \
	libsampler/interpose/heap/c_functions.h \
	libsampler/interpose/heap/counting.c \
	libsampler/interpose/heap/counting.h \
	libsampler/interpose/heap/entries.h \
	libsampler/interpose/heap/jemalloc.c \
	libsampler/interpose/heap/mapping_calls.c \
	libsampler/interpose/heap/sight.c

lib_LTLIBRARIES += libsampler/libsampler_heap.la
libsampler_libsampler_heap_la_CFLAGS = $(LIBRARY_CFLAGS) -DSAMPLER_SHARED
libsampler_libsampler_heap_la_LIBADD = libsampler/libheapcore.la libsampler/libcore.la -lz \
	$(LIBRARY_LIBS)
# Only the older kind of hash table says how many symbols there are, which withdrawal.c needs.
libsampler_libsampler_heap_la_LDFLAGS = $(SHARED_LDFLAGS) -Wl,--hash-style=both
EXTRA_libsampler_libsampler_heap_la_DEPENDENCIES = libsampler/libsampler.map
libsampler_libsampler_heap_la_SOURCES = $(SHARED_WRAPPERS) $(HEAP_WRAPPERS) \
	libsampler/interpose/heap/operators.c \
	libsampler/interpose/heap/withdrawal.c \
	libsampler/interpose/heap/withdrawal.h

# libsampler_heap.a is linked in place of libsampler.a. It has one object like that one's, and one
# with stubs under the allocator's names, which serve a program whose C library is shared.
#
# A static program needs the linker to redirect its calls instead. It takes these flags, and
# libsampler_heap_fully_static.a, which has the stubs that --wrap needs in place of those.
HEAP_WRAP_FLAGS = -Wl,-u,__wrap_malloc \
	-Wl,--wrap=malloc,--wrap=free,--wrap=calloc,--wrap=realloc,--wrap=reallocarray \
	-Wl,--wrap=posix_memalign,--wrap=aligned_alloc,--wrap=memalign,--wrap=valloc \
	-Wl,--wrap=mmap,--wrap=mmap64,--wrap=munmap,--wrap=mremap

noinst_LTLIBRARIES += libsampler/libheaparchive.la
libsampler_libheaparchive_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libheaparchive_la_LIBADD = libsampler/libheapcore.la libsampler/libarchive.la
libsampler_libheaparchive_la_SOURCES = $(HEAP_WRAPPERS)

HEAP_STUBS = libsampler/interpose/heap/stubs.h libsampler/interpose/heap/entries.h
EXTRA_DIST += $(HEAP_STUBS) libsampler/interpose/heap/stubs_dynamic.c \
	libsampler/interpose/heap/stubs_static.c

libsampler/heap_stubs_%.o: libsampler/interpose/heap/stubs_%.c $(HEAP_STUBS)
	$(AM_V_CC)$(MKDIR_P) libsampler && $(COMPILE) -fPIC -fno-lto -c -o $@ $<

libsampler/sampler_heap.o: libsampler/libheaparchive.la libsampler/archive.ld
	$(AM_V_GEN)$(LINK_ONE_OBJECT) -o $@ \
		-Wl,--whole-archive libsampler/.libs/libheaparchive.a -Wl,--no-whole-archive
	$(AM_V_at)$(OBJCOPY) --localize-hidden $@

libsampler/libsampler_heap.a: libsampler/sampler_heap.o libsampler/heap_stubs_dynamic.o
	$(AM_V_GEN)rm -f $@ && $(AR) cr $@ $^ && $(RANLIB) $@

libsampler/libsampler_heap_fully_static.a: libsampler/sampler_heap.o libsampler/heap_stubs_static.o
	$(AM_V_GEN)rm -f $@ && $(AR) cr $@ $^ && $(RANLIB) $@

archive_DATA += libsampler/libsampler_heap.a libsampler/libsampler_heap_fully_static.a
CLEANFILES += libsampler/libsampler_heap.a libsampler/libsampler_heap_fully_static.a \
	libsampler/sampler_heap.o libsampler/heap_stubs_dynamic.o libsampler/heap_stubs_static.o

gperftoolsinclude_HEADERS += libsampler/include/gperftools/heap-profiler.h
