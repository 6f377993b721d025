# The stored formats, shared by the library and symprof.
noinst_LTLIBRARIES += libsampler/libformat.la
libsampler_libformat_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libsampler_libformat_la_SOURCES = \
	libsampler/format/buffer.c \
	libsampler/format/buffer.h \
	libsampler/format/error_text.h \
	libsampler/format/live.h \
	libsampler/format/live_facts.c \
	libsampler/format/live_facts.h \
	libsampler/format/live_pprof.c \
	libsampler/format/live_pprof.h \
	libsampler/format/live_reader.c \
	libsampler/format/live_reader.h \
	libsampler/format/metadata.h \
	libsampler/format/numbering.c \
	libsampler/format/numbering.h \
	libsampler/format/pprof.h \
	libsampler/format/text.h \
	libsampler/format/wire.c \
	libsampler/format/wire.h

# Walks pass through our wrappers' frames, so those need unwind data.
LIBRARY_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fasynchronous-unwind-tables $(LIBRARY_TUNING)

# All that runs in the signal handler.
noinst_LTLIBRARIES += libsampler/libsigsafe.la
libsampler_libsigsafe_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libsigsafe_la_SOURCES = \
	libsampler/arch/aarch64.c \
	libsampler/arch/aarch64.h \
	libsampler/arch/arch.h \
	libsampler/arch/i386.c \
	libsampler/arch/i386.h \
	libsampler/arch/x86.c \
	libsampler/arch/x86_64.c \
	libsampler/arch/x86_64.h \
	libsampler/sigsafe/cfi.c \
	libsampler/sigsafe/cfi.h \
	libsampler/sigsafe/cfi_step.c \
	libsampler/sigsafe/cfi_step.h \
	libsampler/sigsafe/code_copies.c \
	libsampler/sigsafe/code_copies.h \
	libsampler/sigsafe/cursor.h \
	libsampler/sigsafe/descriptors.c \
	libsampler/sigsafe/descriptors.h \
	libsampler/sigsafe/eh_frame.c \
	libsampler/sigsafe/eh_frame.h \
	libsampler/sigsafe/elf_image.c \
	libsampler/sigsafe/elf_image.h \
	libsampler/sigsafe/expression.c \
	libsampler/sigsafe/expression.h \
	libsampler/sigsafe/handler.c \
	libsampler/sigsafe/handler.h \
	libsampler/sigsafe/hash.h \
	libsampler/sigsafe/host_signal.c \
	libsampler/sigsafe/host_signal.h \
	libsampler/sigsafe/ledger.c \
	libsampler/sigsafe/ledger.h \
	libsampler/sigsafe/live_file.c \
	libsampler/sigsafe/live_file.h \
	libsampler/sigsafe/loader.c \
	libsampler/sigsafe/loader.h \
	libsampler/sigsafe/memory.c \
	libsampler/sigsafe/memory.h \
	libsampler/sigsafe/modules.c \
	libsampler/sigsafe/modules.h \
	libsampler/sigsafe/perf_event.c \
	libsampler/sigsafe/perf_event.h \
	libsampler/sigsafe/recording.c \
	libsampler/sigsafe/recording.h \
	libsampler/sigsafe/registers.h \
	libsampler/sigsafe/rules.c \
	libsampler/sigsafe/rules.h \
	libsampler/sigsafe/sample.c \
	libsampler/sigsafe/sample.h \
	libsampler/sigsafe/store.c \
	libsampler/sigsafe/store.h \
	libsampler/sigsafe/sys.h \
	libsampler/sigsafe/thread.c \
	libsampler/sigsafe/thread.h \
	libsampler/sigsafe/trace.c \
	libsampler/sigsafe/trace.h \
	libsampler/sigsafe/walk.h \
	libsampler/sigsafe/walk_blocked.c \
	libsampler/sigsafe/walk_cfi.c \
	libsampler/sigsafe/walk_fp.c \
	libsampler/sigsafe/walk_guess.c \
	libsampler/sigsafe/walk_libunwind.c \
	libsampler/sigsafe/walk_libunwind.h \
	libsampler/sigsafe/walk_steps.h \
	libsampler/sigsafe/warm.h

noinst_LTLIBRARIES += libsampler/libcore.la
libsampler_libcore_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libcore_la_LIBADD = libsampler/libsigsafe.la libsampler/libformat.la
libsampler_libcore_la_SOURCES = \
	libsampler/api.c \
	libsampler/clock/clock.c \
	libsampler/clock/clock.h \
	libsampler/clock/itimer.c \
	libsampler/clock/itimer.h \
	libsampler/clock/perf_probe.c \
	libsampler/clock/perf_probe.h \
	libsampler/clock/thread_timer.c \
	libsampler/clock/thread_timer.h \
	libsampler/clock/wall.c \
	libsampler/clock/wall.h \
	libsampler/control.c \
	libsampler/control.h \
	libsampler/labels.c \
	libsampler/output/descriptor.c \
	libsampler/output/descriptor.h \
	libsampler/output/gzip.c \
	libsampler/output/gzip.h \
	libsampler/output/legacy.c \
	libsampler/output/legacy.h \
	libsampler/output/message.c \
	libsampler/output/message.h \
	libsampler/output/profile_file.c \
	libsampler/output/profile_file.h \
	libsampler/output/run.c \
	libsampler/output/run.h \
	libsampler/preload.c \
	libsampler/process/altstack.c \
	libsampler/process/altstack.h \
	libsampler/process/environment.c \
	libsampler/process/environment.h \
	libsampler/process/exec.c \
	libsampler/process/exec.h \
	libsampler/process/frame_index.c \
	libsampler/process/frame_index.h \
	libsampler/process/layout.c \
	libsampler/process/layout.h \
	libsampler/process/next.c \
	libsampler/process/next.h \
	libsampler/process/proc_stat.c \
	libsampler/process/proc_stat.h \
	libsampler/process/signal_actions.c \
	libsampler/process/signal_legacy.c \
	libsampler/process/signal_masks.c \
	libsampler/process/signal_waits.c \
	libsampler/process/signals.h \
	libsampler/process/thread_life.c \
	libsampler/process/thread_life.h \
	libsampler/process/thread_scan.c \
	libsampler/process/thread_scan.h \
	libsampler/process/threads.c \
	libsampler/process/threads.h \
	libsampler/process/watcher.c \
	libsampler/process/watcher.h \
	libsampler/profiler.c \
	libsampler/profiler.h \
	libsampler/settings.c \
	libsampler/settings.h

# The shared library adds the wrappers that a static program could not pass on.
lib_LTLIBRARIES += libsampler/libsampler.la
libsampler_libsampler_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libsampler_la_LIBADD = libsampler/libcore.la -lz $(LIBRARY_LIBS)
libsampler_libsampler_la_LDFLAGS = -shared -version-info 1:0:0 -Wl,-z,now -Wl,-z,nodelete \
	-Wl,-Bsymbolic-functions -Wl,--eh-frame-hdr -Wl,--version-script=$(srcdir)/libsampler/libsampler.map
EXTRA_libsampler_libsampler_la_DEPENDENCIES = libsampler/libsampler.map
libsampler_libsampler_la_SOURCES = \
	libsampler/process/gperftools.c \
	libsampler/process/keep_linked.c \
	libsampler/process/masked_waits.c \
	libsampler/process/own_signal.c \
	libsampler/process/privileges.c \
	libsampler/process/sanitizer.c \
	libsampler/process/spawn.c \
	libsampler/process/thread_names.c \
	libsampler/process/unload.c

EXTRA_DIST += libsampler/libsampler.map libsampler/archive.ld

# The archive is one object, so that using any part brings the constructor and the wrappers along,
# with its inner names made local and its code in one section, by which its frames are known.
noinst_LTLIBRARIES += libsampler/libarchive.la
libsampler_libarchive_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libarchive_la_LIBADD = libsampler/libcore.la
libsampler_libarchive_la_SOURCES = libsampler/process/static_libc.c

libsampler/libsampler.a: libsampler/libarchive.la libsampler/archive.ld
	$(AM_V_GEN)$(CC) $(CFLAGS) -r -nostdlib -Wl,--force-group-allocation \
		-Wl,-T,$(srcdir)/libsampler/archive.ld -o libsampler/sampler.o \
		-Wl,--whole-archive libsampler/.libs/libarchive.a -Wl,--no-whole-archive
	$(AM_V_at)$(OBJCOPY) --localize-hidden libsampler/sampler.o
	$(AM_V_at)rm -f $@ && $(AR) cr $@ libsampler/sampler.o && $(RANLIB) $@

archivedir = $(libdir)
archive_DATA = libsampler/libsampler.a
CLEANFILES += libsampler/libsampler.a libsampler/sampler.o

samplerincludedir = $(includedir)/libsampler
samplerinclude_HEADERS = libsampler/include/sampler.h
gperftoolsincludedir = $(samplerincludedir)/gperftools
gperftoolsinclude_HEADERS = libsampler/include/gperftools/profiler.h
