# make bench BENCH='handler --rounds 3'; BENCH=--help lists the parts.
.PHONY: bench
bench: all
	@SAMPLER_BUILD='$(abs_builddir)' PYTHONPATH='$(abs_srcdir)/tests' \
		/usr/bin/python3 -B -m bench $(BENCH)
