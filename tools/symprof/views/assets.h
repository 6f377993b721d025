/* The page, scripts and styles of --html and --flame, as local.mk embeds them at build time. */
#ifndef SYMPROF_VIEWS_ASSETS_H
#define SYMPROF_VIEWS_ASSETS_H

extern const char page_template[];
extern const char page_style[];
extern const char page_script[];
extern const char flame_svg_style[];
extern const char flame_svg_script[];

#endif
