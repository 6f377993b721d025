bin_PROGRAMS += tools/symprof/symprof
tools_symprof_symprof_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tools/symprof
tools_symprof_symprof_LDADD = libsampler/libformat.la -ldw -lelf -lz -lm
tools_symprof_symprof_SOURCES = \
	tools/symprof/analysis/figures.h \
	tools/symprof/analysis/report.h \
	tools/symprof/cli/arguments.c \
	tools/symprof/cli/arguments.h \
	tools/symprof/cli/flags.c \
	tools/symprof/cli/flags.h \
	tools/symprof/load.h \
	tools/symprof/main.c \
	tools/symprof/options.h \
	tools/symprof/profile/pprof_writer.h \
	tools/symprof/profile/profile.c \
	tools/symprof/profile/profile.h \
	tools/symprof/util/alloc.c \
	tools/symprof/util/alloc.h \
	tools/symprof/util/error.c \
	tools/symprof/util/error.h \
	tools/symprof/util/key_table.c \
	tools/symprof/util/key_table.h \
	tools/symprof/util/pattern.c \
	tools/symprof/util/pattern.h \
	tools/symprof/util/terminal.c \
	tools/symprof/util/terminal.h \
	tools/symprof/util/text.c \
	tools/symprof/util/text.h \
	tools/symprof/views/text.c \
	tools/symprof/views/views.h

tools_symprof_symprof_SOURCES += tools/symprof/symbols/symbolize.h
