#include "commands/options.h"

#include "util/text.h"

void connect_stages(struct options *options)
{
    struct input_options *input = &options->input;
    struct analysis_options *analysis = &options->analysis;

    input->sample_type = analysis->sample_index;
    if (!input->sample_type && (analysis->lists_waits || analysis->no_idle))
        input->sample_type = "wall";
    input->shows_timeline = input->keep_timeline;
    input->keep_timeline |= is_narrowed(input);
    if (analysis->tag_focus.count || analysis->tag_ignore.count || input->keep_timeline)
        input->keep_labels = true;
    if (has_base(input))
        analysis->base = input->bases.count ? BASE_SUBTRACTED : BASE_COMPARED;
    analysis->omits_processes = input->no_children || input->pids.count;
    analysis->relative_percentages |= analysis->no_idle;
    analysis->expects_runs = input->runs;
    analysis->sources = options->view.sources;
    analysis->subject = options->view.pattern;
    options->view.symbols = &options->symbols;
    options->view.fallback_title = base_name(input->files.items[input->files.count - 1]);
}
