# Walks pass through our wrappers' frames, so those need unwind data.
LIBRARY_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fasynchronous-unwind-tables $(LIBRARY_TUNING)

# Link-time optimization would move code out of its sections, and away from the assembly that names
# it. This comes last, as the user's CFLAGS would override ours.
libsampler/%.lo: override CFLAGS += -fno-lto

# The first three are signal-safe: a test holds their outside symbols to a short list.

# The stored formats, which symprof links too.
noinst_LTLIBRARIES += libsampler/libformat.la
libsampler_libformat_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libformat_la_SOURCES = \
	libsampler/base/arch/aarch64.c \
	libsampler/base/arch/aarch64.h \
	libsampler/base/arch/arch.h \
	libsampler/base/arch/i386.c \
	libsampler/base/arch/i386.h \
	libsampler/base/arch/x86.c \
	libsampler/base/arch/x86_64.c \
	libsampler/base/arch/x86_64.h \
	libsampler/base/buffer.c \
	libsampler/base/buffer.h \
	libsampler/base/error_text.h \
	libsampler/base/files.c \
	libsampler/base/files.h \
	libsampler/base/hash.h \
	libsampler/base/proc.c \
	libsampler/base/proc.h \
	libsampler/base/sys.h \
	libsampler/base/text.h \
	libsampler/base/warm.h \
	libsampler/format/fingerprint.h \
	libsampler/format/launchers.c \
	libsampler/format/launchers.h \
	libsampler/format/live.h \
	libsampler/format/live_event.h \
	libsampler/format/live_facts.c \
	libsampler/format/live_facts.h \
	libsampler/format/live_header.c \
	libsampler/format/live_header.h \
	libsampler/format/live_pprof.c \
	libsampler/format/live_pprof.h \
	libsampler/format/live_reader.c \
	libsampler/format/live_reader.h \
	libsampler/format/live_timeline.c \
	libsampler/format/live_timeline.h \
	libsampler/format/live_writer.c \
	libsampler/format/live_writer.h \
	libsampler/format/metadata.h \
	libsampler/format/numbering.c \
	libsampler/format/numbering.h \
	libsampler/format/pprof.h \
	libsampler/format/wait_kind.h \
	libsampler/format/wire.c \
	libsampler/format/wire.h

# The stack walkers and waits/, which know nothing of the process that they run in. It needs
# libformat.
noinst_LTLIBRARIES += libsampler/libwalker.la
libsampler_libwalker_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libwalker_la_SOURCES = \
	libsampler/base/arch/aarch64_decode.c \
	libsampler/base/arch/instruction.h \
	libsampler/base/arch/x86_decode.c \
	libsampler/base/memory.c \
	libsampler/base/memory.h \
	libsampler/base/reader.c \
	libsampler/base/reader.h \
	libsampler/dwarf/cfi.c \
	libsampler/dwarf/cfi.h \
	libsampler/dwarf/cfi_step.c \
	libsampler/dwarf/cfi_step.h \
	libsampler/dwarf/cursor.h \
	libsampler/dwarf/eh_frame.c \
	libsampler/dwarf/eh_frame.h \
	libsampler/dwarf/expression.c \
	libsampler/dwarf/expression.h \
	libsampler/dwarf/registers.h \
	libsampler/modules/elf_image.c \
	libsampler/modules/elf_image.h \
	libsampler/modules/table.c \
	libsampler/modules/table.h \
	libsampler/unwind/blanket_data.c \
	libsampler/unwind/blanket_data.h \
	libsampler/unwind/callees.c \
	libsampler/unwind/callees.h \
	libsampler/unwind/calls.c \
	libsampler/unwind/claims.c \
	libsampler/unwind/claims.h \
	libsampler/unwind/code_reader.c \
	libsampler/unwind/code_reader.h \
	libsampler/unwind/follow.c \
	libsampler/unwind/follow.h \
	libsampler/unwind/follow_path.c \
	libsampler/unwind/follow_return.c \
	libsampler/unwind/follow_steps.h \
	libsampler/unwind/rules.c \
	libsampler/unwind/rules.h \
	libsampler/unwind/symbolic.c \
	libsampler/unwind/symbolic.h \
	libsampler/unwind/trace.c \
	libsampler/unwind/trace.h \
	libsampler/unwind/verdicts.h \
	libsampler/unwind/walk.h \
	libsampler/unwind/walk_blocked.c \
	libsampler/unwind/walk_cfi.c \
	libsampler/unwind/walk_follow.c \
	libsampler/unwind/walk_fp.c \
	libsampler/unwind/walk_guess.c \
	libsampler/unwind/walk_hash.c \
	libsampler/unwind/walk_hash.h \
	libsampler/unwind/walk_libunwind.c \
	libsampler/unwind/walk_libunwind.h \
	libsampler/unwind/walk_root.c \
	libsampler/unwind/walk_steps.h \
	libsampler/waits/call.c \
	libsampler/waits/call.h \
	libsampler/waits/futex.c \
	libsampler/waits/futex.h \
	libsampler/waits/labels.c \
	libsampler/waits/labels.h \
	libsampler/waits/wait.c \
	libsampler/waits/wait.h

# All else that runs in a signal handler or in the watcher.
noinst_LTLIBRARIES += libsampler/libsigsafe.la
libsampler_libsigsafe_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libsigsafe_la_LIBADD = libsampler/libwalker.la libsampler/libformat.la
libsampler_libsigsafe_la_SOURCES = \
	libsampler/base/address_space.c \
	libsampler/base/address_space.h \
	libsampler/base/descriptors.c \
	libsampler/base/descriptors.h \
	libsampler/base/process.c \
	libsampler/base/process.h \
	libsampler/base/valgrind.h \
	libsampler/control/ending.c \
	libsampler/control/ending.h \
	libsampler/control/lock.c \
	libsampler/control/lock.h \
	libsampler/control/profiler.c \
	libsampler/control/profiler.h \
	libsampler/control/toggle.c \
	libsampler/control/toggle.h \
	libsampler/modules/coarse_clock.c \
	libsampler/modules/coarse_clock.h \
	libsampler/modules/code_copies.c \
	libsampler/modules/code_copies.h \
	libsampler/modules/loader.c \
	libsampler/modules/loader.h \
	libsampler/modules/own_modules.c \
	libsampler/modules/own_modules.h \
	libsampler/output/descriptor.c \
	libsampler/output/descriptor.h \
	libsampler/output/destination.c \
	libsampler/output/destination.h \
	libsampler/output/gzip.c \
	libsampler/output/gzip.h \
	libsampler/output/legacy.c \
	libsampler/output/legacy.h \
	libsampler/output/legacy_map.c \
	libsampler/output/legacy_map.h \
	libsampler/output/live_name.c \
	libsampler/output/live_name.h \
	libsampler/output/message.c \
	libsampler/output/message.h \
	libsampler/output/open_window.c \
	libsampler/output/open_window.h \
	libsampler/output/profile_file.c \
	libsampler/output/profile_file.h \
	libsampler/signals/host_signal.c \
	libsampler/signals/host_signal.h \
	libsampler/signals/masks.c \
	libsampler/signals/masks.h \
	libsampler/signals/own_expiries.c \
	libsampler/signals/own_expiries.h \
	libsampler/signals/signals.c \
	libsampler/signals/signals.h \
	libsampler/sources/charge.c \
	libsampler/sources/charge.h \
	libsampler/sources/cpu/cpu.c \
	libsampler/sources/cpu/cpu.h \
	libsampler/sources/cpu/itimer_clock.c \
	libsampler/sources/cpu/itimer_clock.h \
	libsampler/sources/cpu/perf_clock.c \
	libsampler/sources/cpu/perf_clock.h \
	libsampler/sources/cpu/perf_event.c \
	libsampler/sources/cpu/perf_event.h \
	libsampler/sources/cpu/perf_probe.c \
	libsampler/sources/cpu/perf_probe.h \
	libsampler/sources/source.h \
	libsampler/sources/spans.h \
	libsampler/sources/ticks/handler.c \
	libsampler/sources/ticks/handler.h \
	libsampler/sources/ticks/io_uring.c \
	libsampler/sources/ticks/io_uring.h \
	libsampler/sources/ticks/ledger.c \
	libsampler/sources/ticks/ledger.h \
	libsampler/sources/ticks/overtaking.c \
	libsampler/sources/ticks/overtaking.h \
	libsampler/sources/ticks/sample.c \
	libsampler/sources/ticks/sample.h \
	libsampler/sources/ticks/sampler.c \
	libsampler/sources/ticks/sampler.h \
	libsampler/sources/ticks/timer.c \
	libsampler/sources/ticks/timer.h \
	libsampler/sources/ticks/woken_wait.c \
	libsampler/sources/ticks/woken_wait.h \
	libsampler/sources/wall/held_locks.c \
	libsampler/sources/wall/held_locks.h \
	libsampler/sources/wall/holders.c \
	libsampler/sources/wall/holders.h \
	libsampler/sources/wall/look.c \
	libsampler/sources/wall/look.h \
	libsampler/sources/wall/readiness.c \
	libsampler/sources/wall/readiness.h \
	libsampler/sources/wall/visit.c \
	libsampler/sources/wall/visit.h \
	libsampler/sources/wall/wall.c \
	libsampler/sources/wall/wall.h \
	libsampler/sources/wall/wall_thread.h \
	libsampler/store/gate.h \
	libsampler/store/live_file.c \
	libsampler/store/live_file.h \
	libsampler/store/process_facts.c \
	libsampler/store/process_facts.h \
	libsampler/store/recording.c \
	libsampler/store/recording.h \
	libsampler/store/room.c \
	libsampler/store/room.h \
	libsampler/store/stacks.c \
	libsampler/store/stacks.h \
	libsampler/store/store.c \
	libsampler/store/store.h \
	libsampler/store/timeline.c \
	libsampler/store/timeline.h \
	libsampler/threads/context.c \
	libsampler/threads/context.h \
	libsampler/threads/credentials.c \
	libsampler/threads/credentials.h \
	libsampler/threads/record_memory.c \
	libsampler/threads/record_memory.h \
	libsampler/threads/registry.c \
	libsampler/threads/registry.h \
	libsampler/threads/scan.c \
	libsampler/threads/scan.h \
	libsampler/threads/thread.h \
	libsampler/threads/watcher.c \
	libsampler/threads/watcher.h \
	libsampler/unwind/own_code.c \
	libsampler/unwind/own_code.h

# The rest of what the shared library and the archive have in common.
noinst_LTLIBRARIES += libsampler/libcore.la
libsampler_libcore_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libcore_la_LIBADD = libsampler/libsigsafe.la
libsampler_libcore_la_SOURCES = \
	libsampler/base/environment.c \
	libsampler/base/environment.h \
	libsampler/base/next.c \
	libsampler/base/next.h \
	libsampler/base/own_strings.c \
	libsampler/control/api.c \
	libsampler/control/labels.c \
	libsampler/control/library.c \
	libsampler/control/library.h \
	libsampler/control/preload.c \
	libsampler/control/settings.c \
	libsampler/control/settings.h \
	libsampler/control/signal_choice.c \
	libsampler/control/signal_choice.h \
	libsampler/interpose/exec.c \
	libsampler/interpose/leaving.c \
	libsampler/interpose/leaving.h \
	libsampler/interpose/signal_legacy.c \
	libsampler/interpose/versions.h \
	libsampler/interpose/wrapper.h \
	libsampler/modules/frame_index.c \
	libsampler/modules/frame_index.h \
	libsampler/modules/imports.c \
	libsampler/modules/imports.h \
	libsampler/modules/layout.c \
	libsampler/modules/layout.h \
	libsampler/output/run.c \
	libsampler/output/run.h \
	libsampler/signals/actions.c \
	libsampler/signals/actions.h \
	libsampler/signals/handover.c \
	libsampler/signals/handover.h \
	libsampler/threads/altstack.c \
	libsampler/threads/altstack.h \
	libsampler/threads/life.c \
	libsampler/threads/life.h \
	libsampler/unwind/libunwind_load.c

# These are compiled for each of the two, since the shared library wraps more names and versions.
WRAPPERS_OF_BOTH = \
	libsampler/interpose/signal_state.c \
	libsampler/interpose/signal_waits.c \
	libsampler/interpose/threads.c

# The shared library adds the wrappers that a static program could not pass on.
lib_LTLIBRARIES += libsampler/libsampler.la
libsampler_libsampler_la_CFLAGS = $(LIBRARY_CFLAGS) -DSAMPLER_SHARED
libsampler_libsampler_la_LIBADD = libsampler/libcore.la -lz $(LIBRARY_LIBS)
libsampler_libsampler_la_LDFLAGS = $(SHARED_LDFLAGS)
SHARED_LDFLAGS = -shared -version-info 1:0:0 -Wl,-z,now -Wl,-z,nodelete \
	-Wl,-Bsymbolic-functions -Wl,--eh-frame-hdr -Wl,--version-script=$(srcdir)/libsampler/libsampler.map
EXTRA_libsampler_libsampler_la_DEPENDENCIES = libsampler/libsampler.map
libsampler_libsampler_la_SOURCES = $(SHARED_WRAPPERS)
SHARED_WRAPPERS = \
	$(WRAPPERS_OF_BOTH) \
	libsampler/interpose/bypasses.c \
	libsampler/interpose/exit.c \
	libsampler/interpose/gperftools.c \
	libsampler/interpose/keep_linked.c \
	libsampler/interpose/masked_waits.c \
	libsampler/interpose/own_signal.c \
	libsampler/interpose/privileges.c \
	libsampler/interpose/sanitizer.c \
	libsampler/interpose/spawn.c \
	libsampler/interpose/thread_names.c \
	libsampler/interpose/unload.c

EXTRA_DIST += libsampler/libsampler.map libsampler/archive.ld

# The archive is one object, so that using any part brings the constructor and the wrappers along,
# with its inner names made local and its code in one section, by which its frames are known.
noinst_LTLIBRARIES += libsampler/libarchive.la
libsampler_libarchive_la_CFLAGS = $(LIBRARY_CFLAGS)
libsampler_libarchive_la_LIBADD = libsampler/libcore.la
libsampler_libarchive_la_SOURCES = \
	$(WRAPPERS_OF_BOTH) \
	libsampler/interpose/static_libc.c

LINK_ONE_OBJECT = $(CC) $(CFLAGS) -r -nostdlib -Wl,--force-group-allocation \
	-Wl,-T,$(srcdir)/libsampler/archive.ld

libsampler/libsampler.a: libsampler/libarchive.la libsampler/archive.ld
	$(AM_V_GEN)$(LINK_ONE_OBJECT) -o libsampler/sampler.o \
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

include libsampler/heap.mk
