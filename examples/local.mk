examplesdir = $(docdir)/examples
dist_examples_DATA = \
	examples/labels.c \
	examples/primes.h \
	examples/start_stop.c \
	examples/wall_clock.c \
	examples/word_count.c

EXTRA_DIST += examples/demo.sh
