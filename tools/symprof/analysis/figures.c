#include "analysis/figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/text.h"
#include "util/units.h"

static bool is_too_small_for_two_decimals(int64_t value, double size)
{
    return value && fabs((double)value) < size / 100;
}

static struct figure format_scaled(int64_t value, double size, const char *symbol)
{
    double scaled = (double)value / size;
    int decimals =
        is_too_small_for_two_decimals(value, size) ? 1 - (int)floor(log10(fabs(scaled))) : 2;
    struct figure figure = {"0"};

    if (!value)
        return figure;

    int length = size == 1 ? snprintf(figure.text, sizeof(figure.text), "%" PRId64, value)
                           : snprintf(figure.text, sizeof(figure.text), "%.*f", decimals, scaled);
    if (ends_with(figure.text, ".00"))
        length -= 3;
    while (decimals > 2 && figure.text[length - 1] == '0')
        length--;
    snprintf(figure.text + length, sizeof(figure.text) - (size_t)length, "%s", symbol);
    return figure;
}

static bool has_chosen_unit(const struct analysis_options *options)
{
    return options->unit && strcmp(options->unit, "auto") != 0 &&
           strcmp(options->unit, "minimum") != 0;
}

struct figure format_value(const struct report *report, int64_t value)
{
    return is_too_small_for_two_decimals(value, report->unit_size) &&
                   !has_chosen_unit(report->options)
               ? format_quantity(value, report->type.unit)
               : format_scaled(value, report->unit_size, report->unit_name);
}

struct figure format_change(const struct report *report, int64_t value)
{
    struct figure plain = format_value(report, value), figure;
    bool is_growth = report->is_comparison && value > 0;

    snprintf(figure.text, sizeof(figure.text), "%s%.60s", is_growth ? "+" : "", plain.text);
    return figure;
}

struct figure format_cost(const struct report *report, struct cost cost)
{
    bool is_noise = report->is_comparison && cost.value && !is_significant(&report->noise, cost);
    struct figure figure;

    snprintf(figure.text, sizeof(figure.text), "%s%.62s", is_noise ? "~" : "",
             format_change(report, cost.value).text);
    return figure;
}

struct figure format_error(const struct report *report, struct cost cost)
{
    struct figure figure = {""};

    if (has_errors(&report->noise))
        snprintf(figure.text, sizeof(figure.text), " ±%.60s",
                 format_value(report, cost_error(&report->noise, cost)).text);
    return figure;
}

static double size_of_one(const char *unit)
{
    return is_fractional_count(unit) ? (double)parts_in_count(unit) : 1;
}

struct figure format_quantity(int64_t value, const char *unit)
{
    const struct unit *own = find_unit(unit), *best = own ? unit_for((double)value, own) : NULL;

    return own ? format_scaled(value, best->scale / own->scale, best->symbol)
               : format_scaled(value, size_of_one(unit), "");
}

struct figure format_percent(int64_t value, int64_t total)
{
    double percent = total ? fabs(100.0 * (double)value / (double)total) : 0;
    struct figure figure = {"100%"};

    if (percent < 1)
        snprintf(figure.text, sizeof(figure.text), "%.2g%%", percent);
    else if (percent < 99.95 || percent > 100.05)
        snprintf(figure.text, sizeof(figure.text), "%.2f%%", percent);
    return figure;
}

const char *describe_share(const struct report *report, int64_t value, int64_t total)
{
    return intern_format("%s of %s", format_percent(value, total).text, report->measure.noun);
}

/* The least value that two decimals should still show. */
static double least_shown(const struct report *report, double largest)
{
    int64_t cutoff = report_cutoff(report, report->options->node_fraction);
    double least = largest;

    for (size_t i = 0; i < report->nodes.count; i++) {
        const struct node *node = &report->nodes.items[i];
        int64_t value = llabs(node->flat.value ? node->flat.value : node->cum.value);

        if (value && llabs(node->cum.value) >= cutoff)
            least = fmin(least, (double)value);
    }
    /* Blocks range from bytes to gigabytes, and a stray small one must not set the unit. */
    return fmax(least, largest * (report->measure.heap ? 1e-3 : 1e-5));
}

bool choose_unit(struct report *report, struct error *error)
{
    const char *asked = report->options->unit;
    const struct unit *own = find_unit(report->type.unit), *chosen;

    report->unit_size = size_of_one(report->type.unit);
    report->unit_name = "";
    if (has_chosen_unit(report->options)) {
        chosen = find_unit(asked);
        if (!own || !chosen || chosen->is_time != own->is_time)
            return fail(error, "--unit=%s does not fit values in %s", asked, report->type.unit);
    } else if (own) {
        double largest = fmax((double)llabs(report->selected.value), (double)report->selected.base);
        double least = least_shown(report, largest ? largest : (double)report->total);

        chosen = unit_for(fmin(least * 100, fmax(least, largest)), own);
    } else {
        return true;
    }
    report->unit_size = chosen->scale / own->scale;
    report->unit_name = chosen->symbol;
    return true;
}

struct figure format_date(int64_t time_ns)
{
    time_t seconds = time_ns / 1000000000;
    struct figure date;
    struct tm fields;

    if (!seconds || !localtime_r(&seconds, &fields) ||
        !strftime(date.text, sizeof(date.text), "%Y-%m-%d %H:%M:%S %Z", &fields))
        date.text[0] = '\0';
    return date;
}
