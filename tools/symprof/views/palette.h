/* The colours of the SVG flame graph and of the page, which gets them with its data. */
#ifndef SYMPROF_VIEWS_PALETTE_H
#define SYMPROF_VIEWS_PALETTE_H

#include <stdio.h>

enum { MODULE_HUE_COUNT = 10 };

/* In degrees, and in percent. */
struct tone {
    int hue, saturation;
};

/* What an amount from 0 to 1 is turned into. */
struct ramp {
    double start, span;
};

/* A colour is a tone at a strength, which goes from 0, near the background, to 1. */
struct palette {
    int module_hues[MODULE_HUE_COUNT]; /* for the costliest module first */
    int module_saturation;
    struct tone jit, kernel, grey, slower, faster;

    struct ramp lightness; /* in percent, from the strength, on a light background */
    struct {
        int above_hue, below_hue;
        double factor; /* of the strength */
    } violet;

    /* Strengths */
    struct ramp physical, inlined; /* from a number that differs for each function */
    struct ramp change;            /* from the size of a change */
    double group, pseudo, within_error, legend, inlined_legend;
};

extern const struct palette palette;

#define PAPER_COLOUR "#fff"

static inline double ramp_at(struct ramp ramp, double amount)
{
    return ramp.start + ramp.span * amount;
}

/* As the Palette of html/script/profile.js. */
void put_palette_json(FILE *out);

/* Writes a style sheet with the colour in place of each var(--palette-NAME). Not every SVG viewer
 * knows variables. */
void put_style_sheet(FILE *out, const char *css);

#endif
