# The stored formats, shared by the library and symprof.
noinst_LTLIBRARIES += libsampler/libformat.la
libsampler_libformat_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libsampler_libformat_la_SOURCES = \
	libsampler/format/buffer.c \
	libsampler/format/buffer.h \
	libsampler/format/metadata.h \
	libsampler/format/pprof.h \
	libsampler/format/wire.c \
	libsampler/format/wire.h
