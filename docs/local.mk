dist_man_MANS = docs/man/libsampler.3
if BUILD_TOOLS
dist_man_MANS += docs/man/symprof.1
endif

dist_doc_DATA = README
EXTRA_DIST += docs

pagesdir = $(docdir)/docs
pages = $(srcdir)/docs/*.md $(srcdir)/docs/*.png
api_functions = sed -n 's/^[a-z]* \**\([A-Za-z]*Profil[A-Za-z]*\)(.*/\1/p' \
	$(srcdir)/libsampler/include/sampler.h $(srcdir)/libsampler/include/gperftools/heap-profiler.h

# Installs the pages, and lets `man ProfilerStart` and its kin find libsampler(3).
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(pagesdir)' '$(DESTDIR)$(man3dir)'
	$(INSTALL_DATA) $(pages) '$(DESTDIR)$(pagesdir)'
	for name in $$($(api_functions)); do ln -sf libsampler.3 '$(DESTDIR)$(man3dir)'/$$name.3; done

uninstall-local:
	for page in $(pages); do rm -f '$(DESTDIR)$(pagesdir)'/$${page##*/}; done
	for name in $$($(api_functions)); do rm -f '$(DESTDIR)$(man3dir)'/$$name.3; done
