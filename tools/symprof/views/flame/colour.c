#include "views/flame/colour.h"

#include <math.h>
#include <stdlib.h>

/* Green and red are kept for generated code and for the kernel. */
static const int module_hues[] = {36, 208, 268, 178, 54, 322, 232, 18, 194, 292};
enum { JIT_HUE = 112, KERNEL_HUE = 356, GREY_HUE = 220, SLOWER_HUE = 4, FASTER_HUE = 212 };

/* From hue, saturation and lightness, which not every SVG viewer takes. */
static unsigned shade(int hue, double saturation, double strength)
{
    static const int channel_turns[] = {0, 8, 4};
    /* Violets are dark for their lightness, and would swallow black text. */
    double lightness = 0.93 - 0.27 * strength * (hue > 225 && hue < 330 ? 0.7 : 1);
    double swing = saturation * (1 - lightness);
    unsigned colour = 0;

    for (size_t i = 0; i < COUNT_OF(channel_turns); i++) {
        double turn = fmod(channel_turns[i] + hue / 30.0, 12);
        double level = lightness - swing * fmax(-1, fmin(fmin(turn - 3, 9 - turn), 1));

        colour = colour << 8 | (unsigned)lround(255 * level);
    }
    return colour;
}

static unsigned grey(double strength)
{
    return shade(GREY_HUE, 0.12, strength);
}

unsigned kind_colour(enum frame_kind kind, uint32_t module_rank, double strength)
{
    size_t hue = module_rank == NO_ID ? 0 : module_rank % COUNT_OF(module_hues);

    switch (kind) {
    case KIND_NATIVE:
        return shade(module_hues[hue], 0.82, strength);
    case KIND_JIT:
        return shade(JIT_HUE, 0.52, strength);
    case KIND_KERNEL:
        return shade(KERNEL_HUE, 0.78, 1);
    default:
        return grey(kind == KIND_GROUP ? 0.3 : 0.8);
    }
}

unsigned box_colour(const struct flame_box *box, uint32_t module_rank)
{
    double variation = fmod(box->node * 0.618, 1);

    return kind_colour(box->kind, module_rank,
                       box->is_inlined ? 0.25 + 0.1 * variation : 0.65 + 0.35 * variation);
}

unsigned change_colour(struct cost cost)
{
    double change = (double)cost.value / fmax((double)cost.base, (double)(cost.base + cost.value));

    if (llabs(cost.value) <= cost_error(cost))
        return grey(0.3);
    return shade(change > 0 ? SLOWER_HUE : FASTER_HUE, 0.85, 0.25 + 0.75 * fabs(change));
}
