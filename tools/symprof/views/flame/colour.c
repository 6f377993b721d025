#include "views/flame/colour.h"

#include <math.h>
#include <stdlib.h>

#include "views/palette.h"

/* From hue, saturation and lightness, which not every SVG viewer takes. */
static unsigned shade(struct tone tone, double strength)
{
    static const int channel_turns[] = {0, 8, 4};
    bool is_violet = tone.hue > palette.violet.above_hue && tone.hue < palette.violet.below_hue;
    double lightness =
        ramp_at(palette.lightness, strength * (is_violet ? palette.violet.factor : 1)) / 100;
    double swing = tone.saturation / 100.0 * (1 - lightness);
    unsigned colour = 0;

    for (size_t i = 0; i < COUNT_OF(channel_turns); i++) {
        double turn = fmod(channel_turns[i] + tone.hue / 30.0, 12);
        double level = lightness - swing * fmax(-1, fmin(fmin(turn - 3, 9 - turn), 1));

        colour = colour << 8 | (unsigned)lround(255 * level);
    }
    return colour;
}

static unsigned grey(double strength)
{
    return shade(palette.grey, strength);
}

unsigned kind_colour(enum frame_kind kind, uint32_t module_rank, double strength)
{
    size_t hue = module_rank == NO_ID ? 0 : module_rank % MODULE_HUE_COUNT;

    switch (kind) {
    case KIND_NATIVE:
        return shade((struct tone){palette.module_hues[hue], palette.module_saturation}, strength);
    case KIND_JIT:
        return shade(palette.jit, strength);
    case KIND_KERNEL:
        return shade(palette.kernel, 1);
    default:
        return grey(kind == KIND_GROUP ? palette.group : palette.pseudo);
    }
}

unsigned box_colour(const struct flame_box *box, uint32_t module_rank)
{
    double variation = fmod(box->node * 0.618, 1);

    return kind_colour(box->kind, module_rank,
                       ramp_at(box->is_inlined ? palette.inlined : palette.physical, variation));
}

unsigned change_colour(const struct noise *noise, struct cost cost)
{
    double change = (double)cost.value / fmax((double)cost.base, (double)(cost.base + cost.value));

    if (!is_significant(noise, cost))
        return grey(palette.within_error);
    return shade(change > 0 ? palette.slower : palette.faster,
                 ramp_at(palette.change, fabs(change)));
}
