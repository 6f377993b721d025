#include "views/palette.h"

#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

const struct palette palette = {
    /* Green and red are kept for generated code and for the kernel. */
    .module_hues = {36, 208, 268, 178, 54, 322, 232, 18, 194, 292},
    .module_saturation = 82,
    .jit = {112, 52},
    .kernel = {356, 78},
    .grey = {220, 12},
    .slower = {4, 85},
    .faster = {212, 85},

    .lightness = {93, -27},
    /* Violets are dark for their lightness, and would swallow black text. */
    .violet = {225, 330, 0.7},

    .physical = {0.65, 0.35},
    .inlined = {0.25, 0.1},
    .change = {0.25, 0.75},
    .group = 0.3,
    .pseudo = 0.8,
    .within_error = 0.3,
    .legend = 0.85,
    .inlined_legend = 0.3,
};

static const struct {
    const char *reference, *colour;
} style_colours[] = {
    {"var(--palette-ink)", "#1b1f27"},      {"var(--palette-faint)", "#565f6d"},
    {"var(--palette-paper)", PAPER_COLOUR}, {"var(--palette-accent)", "#1f62d0"},
    {"var(--palette-found)", "#f08cf0"},
};

static void put_tone(FILE *out, const char *key, struct tone tone)
{
    fprintf(out, ",\"%s\":{\"hue\":%d,\"saturation\":%d}", key, tone.hue, tone.saturation);
}

static void put_ramp(FILE *out, const char *key, struct ramp ramp)
{
    fprintf(out, ",\"%s\":{\"start\":%g,\"span\":%g}", key, ramp.start, ramp.span);
}

void put_palette_json(FILE *out)
{
    fputs("{\"moduleHues\":[", out);
    for (size_t i = 0; i < MODULE_HUE_COUNT; i++)
        fprintf(out, "%s%d", i ? "," : "", palette.module_hues[i]);
    fprintf(out, "],\"moduleSaturation\":%d", palette.module_saturation);
    put_tone(out, "jit", palette.jit);
    put_tone(out, "kernel", palette.kernel);
    put_tone(out, "grey", palette.grey);
    put_tone(out, "slower", palette.slower);
    put_tone(out, "faster", palette.faster);
    put_ramp(out, "lightness", palette.lightness);
    fprintf(out, ",\"violet\":{\"aboveHue\":%d,\"belowHue\":%d,\"factor\":%g}",
            palette.violet.above_hue, palette.violet.below_hue, palette.violet.factor);
    put_ramp(out, "physical", palette.physical);
    put_ramp(out, "inlined", palette.inlined);
    put_ramp(out, "change", palette.change);
    fprintf(out,
            ",\"group\":%g,\"pseudo\":%g,\"withinError\":%g,\"legend\":%g,\"inlinedLegend\":%g}",
            palette.group, palette.pseudo, palette.within_error, palette.legend,
            palette.inlined_legend);
}

void put_style_sheet(FILE *out, const char *css)
{
    while (*css) {
        size_t i = 0;

        while (i < COUNT_OF(style_colours) && !starts_with(css, style_colours[i].reference))
            i++;
        if (i == COUNT_OF(style_colours)) {
            fputc(*css++, out);
        } else {
            fputs(style_colours[i].colour, out);
            css += strlen(style_colours[i].reference);
        }
    }
}
