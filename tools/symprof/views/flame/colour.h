/* The colours of the SVG flame graph, as 0xRRGGBB: those of the page's light theme. */
#ifndef SYMPROF_VIEWS_FLAME_COLOUR_H
#define SYMPROF_VIEWS_FLAME_COLOUR_H

#include "views/flame/boxes.h"

/* `strength` goes from 0, nearly white, to 1. */
unsigned kind_colour(enum frame_kind kind, uint32_t module_rank, double strength);

/* Paler if inlined, and a little different for each function, so that neighbours stand apart. */
unsigned box_colour(const struct flame_box *box, uint32_t module_rank);

/* Red for growth, blue for a fall, and grey within the error. */
unsigned change_colour(const struct noise *noise, struct cost cost);

#endif
