# symprof record and --watch.
tools_symprof_symprof_CPPFLAGS += -DSAMPLER_BINDIR='"$(bindir)"' -DSAMPLER_LIBDIR='"$(libdir)"'
tools_symprof_symprof_SOURCES += \
	tools/symprof/input/recording.c \
	tools/symprof/input/recording.h \
	tools/symprof/record/command.c \
	tools/symprof/record/command.h \
	tools/symprof/record/descendants.c \
	tools/symprof/record/descendants.h \
	tools/symprof/record/preload.c \
	tools/symprof/record/preload.h \
	tools/symprof/record/record.c \
	tools/symprof/record/record.h \
	tools/symprof/record/request.c \
	tools/symprof/record/request.h \
	tools/symprof/record/scratch.c \
	tools/symprof/record/scratch.h \
	tools/symprof/record/summary.c \
	tools/symprof/record/summary.h \
	tools/symprof/record/target.c \
	tools/symprof/record/target.h \
	tools/symprof/util/clock.h \
	tools/symprof/watch/activity.c \
	tools/symprof/watch/activity.h \
	tools/symprof/watch/screen.c \
	tools/symprof/watch/screen.h \
	tools/symprof/watch/watch.c \
	tools/symprof/watch/watch.h
