# --html and --flame, with the files that they embed.
tools_symprof_symprof_SOURCES += \
	tools/symprof/input/source.c \
	tools/symprof/input/source.h \
	tools/symprof/page/assets.h \
	tools/symprof/views/flame.c \
	tools/symprof/views/flame_colour.c \
	tools/symprof/views/flame_colour.h \
	tools/symprof/views/flame_tree.c \
	tools/symprof/views/flame_tree.h \
	tools/symprof/views/frame_style.c \
	tools/symprof/views/frame_style.h \
	tools/symprof/views/html.c \
	tools/symprof/views/html_data.c \
	tools/symprof/views/html_data.h \
	tools/symprof/views/html_source.c \
	tools/symprof/views/html_source.h

PAGE_DIR = $(srcdir)/tools/symprof/page
PAGE_CSS = \
	$(PAGE_DIR)/style/theme.css \
	$(PAGE_DIR)/style/layout.css \
	$(PAGE_DIR)/style/controls.css \
	$(PAGE_DIR)/style/tables.css
# Each comes after those that it imports.
PAGE_JS = \
	$(PAGE_DIR)/script/profile.js \
	$(PAGE_DIR)/script/cost.js \
	$(PAGE_DIR)/script/labels.js \
	$(PAGE_DIR)/script/name-matcher.js \
	$(PAGE_DIR)/script/search.js \
	$(PAGE_DIR)/script/short-names.js \
	$(PAGE_DIR)/script/format.js \
	$(PAGE_DIR)/script/dom.js \
	$(PAGE_DIR)/script/state.js \
	$(PAGE_DIR)/script/theme.js \
	$(PAGE_DIR)/script/colours.js \
	$(PAGE_DIR)/script/flame-tree.js \
	$(PAGE_DIR)/script/flame-layout.js \
	$(PAGE_DIR)/script/flame-paint.js \
	$(PAGE_DIR)/script/tooltip.js \
	$(PAGE_DIR)/script/flame-view.js \
	$(PAGE_DIR)/script/legend.js \
	$(PAGE_DIR)/script/table.js \
	$(PAGE_DIR)/script/source.js \
	$(PAGE_DIR)/script/details.js \
	$(PAGE_DIR)/script/controls.js \
	$(PAGE_DIR)/script/header.js \
	$(PAGE_DIR)/script/splitter.js \
	$(PAGE_DIR)/script/main.js
FLAME_JS = $(PAGE_DIR)/script/name-matcher.js $(PAGE_DIR)/svg/flame.js
PAGE_FILES = $(PAGE_DIR)/embed.sh $(PAGE_DIR)/page.html $(PAGE_DIR)/svg/flame.css \
	$(PAGE_CSS) $(PAGE_JS) $(FLAME_JS)
EMBED = $(SHELL) $(PAGE_DIR)/embed.sh

nodist_tools_symprof_symprof_SOURCES = tools/symprof/page_assets.c
CLEANFILES += tools/symprof/page_assets.c
tools/symprof/page_assets.c: $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) tools/symprof && { \
		$(EMBED) page_template $(PAGE_DIR)/page.html && \
		$(EMBED) page_style $(PAGE_CSS) && \
		$(EMBED) page_script $(PAGE_JS) && \
		$(EMBED) flame_svg_style $(PAGE_DIR)/svg/flame.css && \
		$(EMBED) flame_svg_script $(FLAME_JS); \
	} >$@.tmp && mv $@.tmp $@

EXTRA_DIST += $(PAGE_FILES) .npmrc eslint.config.js package.json package-lock.json tsconfig.json
