pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = \
	tools/packaging/libsampler.pc \
	tools/packaging/libsampler_heap.pc \
	tools/packaging/libsampler_heap_fully_static.pc

cmakedir = $(libdir)/cmake/Sampler
cmake_DATA = tools/packaging/SamplerConfig.cmake tools/packaging/SamplerConfigVersion.cmake

if BUILD_TOOLS
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = tools/packaging/completion/symprof
endif

# -u pulls an archive's objects in when the program calls none of their functions itself.
archive_flags = -Wl,-u,ProfilerStart -Wl,--eh-frame-hdr -lz -pthread -ldl -lrt

# Outside /usr the loader may not find the library, so programs get its folder as a run path.
$(pkgconfig_DATA) $(cmake_DATA): Makefile $(packaging_templates:%=$(srcdir)/%)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	case '$(libdir)' in /usr/lib* | /lib*) rpath= ;; *) rpath='-Wl,-rpath,$${libdir}' ;; esac && \
	sed -e 's|@prefix[@]|$(prefix)|' -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' \
		-e 's|@ARCHIVE_FLAGS[@]|$(archive_flags)|' -e 's|@WRAP_FLAGS[@]|$(HEAP_WRAP_FLAGS)|' \
		-e "s|@RPATH[@]|$$rpath|" $(srcdir)/$@.in >$@

packaging_templates = \
	tools/packaging/SamplerConfig.cmake.in \
	tools/packaging/SamplerConfigVersion.cmake.in \
	tools/packaging/libsampler.pc.in \
	tools/packaging/libsampler_heap.pc.in \
	tools/packaging/libsampler_heap_fully_static.pc.in

CLEANFILES += $(pkgconfig_DATA) $(cmake_DATA)
EXTRA_DIST += \
	$(packaging_templates) \
	tools/packaging/build-debs.sh \
	tools/packaging/debian
