# The files that --html and --flame embed.
VIEWS_DIR = $(srcdir)/tools/symprof/views
PAGE_DIR = $(VIEWS_DIR)/html
PAGE_CSS = \
	$(PAGE_DIR)/style/theme.css \
	$(PAGE_DIR)/style/layout.css \
	$(PAGE_DIR)/style/controls.css \
	$(PAGE_DIR)/style/tables.css \
	$(PAGE_DIR)/style/timeline.css \
	$(PAGE_DIR)/style/waits.css
# Each comes after those that it imports.
PAGE_JS = \
	$(PAGE_DIR)/script/label-pairing.js \
	$(PAGE_DIR)/script/profile.js \
	$(PAGE_DIR)/script/sample-types.js \
	$(PAGE_DIR)/script/noise.js \
	$(PAGE_DIR)/script/cost.js \
	$(PAGE_DIR)/script/function-calls.js \
	$(PAGE_DIR)/script/labels.js \
	$(PAGE_DIR)/script/pooling.js \
	$(PAGE_DIR)/script/packed-numbers.js \
	$(PAGE_DIR)/script/timeline.js \
	$(PAGE_DIR)/script/activities.js \
	$(VIEWS_DIR)/name-matcher.js \
	$(PAGE_DIR)/script/search.js \
	$(PAGE_DIR)/script/short-names.js \
	$(PAGE_DIR)/script/format.js \
	$(PAGE_DIR)/script/dom.js \
	$(PAGE_DIR)/script/history.js \
	$(PAGE_DIR)/script/state.js \
	$(PAGE_DIR)/script/stretch.js \
	$(PAGE_DIR)/script/waits.js \
	$(PAGE_DIR)/script/time-axis.js \
	$(PAGE_DIR)/script/theme.js \
	$(PAGE_DIR)/script/contrast.js \
	$(PAGE_DIR)/script/colours.js \
	$(PAGE_DIR)/script/call-paths.js \
	$(PAGE_DIR)/script/call-tree.js \
	$(PAGE_DIR)/script/matches.js \
	$(PAGE_DIR)/script/flame-layout.js \
	$(PAGE_DIR)/script/chart-layout.js \
	$(PAGE_DIR)/script/flame-paint.js \
	$(PAGE_DIR)/script/tooltip.js \
	$(PAGE_DIR)/script/flame-view.js \
	$(PAGE_DIR)/script/flame-input.js \
	$(PAGE_DIR)/script/cells.js \
	$(PAGE_DIR)/script/order.js \
	$(PAGE_DIR)/script/row-window.js \
	$(PAGE_DIR)/script/function-table.js \
	$(PAGE_DIR)/script/tree-rows.js \
	$(PAGE_DIR)/script/tree-table.js \
	$(PAGE_DIR)/script/graphs.js \
	$(PAGE_DIR)/script/search-box.js \
	$(PAGE_DIR)/script/filters.js \
	$(PAGE_DIR)/script/track-list.js \
	$(PAGE_DIR)/script/track-paint.js \
	$(PAGE_DIR)/script/track-tooltip.js \
	$(PAGE_DIR)/script/timeline-view.js \
	$(PAGE_DIR)/script/timeline-input.js \
	$(PAGE_DIR)/script/equivalent-flags.js \
	$(PAGE_DIR)/script/timeline-tools.js \
	$(PAGE_DIR)/script/wait-entries.js \
	$(PAGE_DIR)/script/wait-lists.js \
	$(PAGE_DIR)/script/legend.js \
	$(PAGE_DIR)/script/source.js \
	$(PAGE_DIR)/script/details.js \
	$(PAGE_DIR)/script/type-menu.js \
	$(PAGE_DIR)/script/controls.js \
	$(PAGE_DIR)/script/header.js \
	$(PAGE_DIR)/script/splitter.js \
	$(PAGE_DIR)/script/main.js
FLAME_JS = \
	$(VIEWS_DIR)/name-matcher.js \
	$(VIEWS_DIR)/flame/picture.js \
	$(VIEWS_DIR)/flame/layout.js \
	$(VIEWS_DIR)/flame/matches.js \
	$(VIEWS_DIR)/flame/flame.js
PAGE_FILES = $(VIEWS_DIR)/embed.sh $(PAGE_DIR)/page.html $(VIEWS_DIR)/flame/flame.css \
	$(PAGE_CSS) $(PAGE_JS) $(FLAME_JS)
EMBED = $(SHELL) $(VIEWS_DIR)/embed.sh

nodist_tools_symprof_libsymprof_a_SOURCES = tools/symprof/page_assets.c
CLEANFILES += tools/symprof/page_assets.c
tools/symprof/page_assets.c: $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) tools/symprof && { \
		$(EMBED) page_template $(PAGE_DIR)/page.html && \
		$(EMBED) page_style $(PAGE_CSS) && \
		$(EMBED) page_script $(PAGE_JS) && \
		$(EMBED) flame_svg_style $(VIEWS_DIR)/flame/flame.css && \
		$(EMBED) flame_svg_script $(FLAME_JS); \
	} >$@.tmp && mv $@.tmp $@

EXTRA_DIST += $(PAGE_FILES) .npmrc eslint.config.js package.json package-lock.json tsconfig.json
