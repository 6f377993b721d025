/* The files of this folder, as embedded at build time. */
#ifndef SYMPROF_PAGE_ASSETS_H
#define SYMPROF_PAGE_ASSETS_H

extern const char page_template[];
extern const char page_style[];
extern const char page_script[];
extern const char flame_svg_style[];
extern const char flame_svg_script[];

#endif
