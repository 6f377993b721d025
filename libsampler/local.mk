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
	libsampler/format/text.h \
	libsampler/format/pprof.h \
	libsampler/format/wire.c \
	libsampler/format/wire.h
