#include "commands/report/report.h"

#include <sys/stat.h>
#include <unistd.h>

#include "analysis/build.h"
#include "analysis/regression.h"
#include "commands/load.h"
#include "input/source_changes.h"
#include "util/huge_pages.h"
#include "util/output.h"
#include "views/header_and_notes.h"

static void protect_inputs(const char *output, const string_list *inputs)
{
    struct stat target, input;

    if (!output || stat(output, &target) != 0 || !S_ISREG(target.st_mode))
        return;
    for (size_t i = 0; i < inputs->count; i++)
        if (stat(inputs->items[i], &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            die_usage("--output=%s would overwrite the input %s", output, inputs->items[i]);
}

static int write_view(const struct view *view, const struct report *report,
                      const struct options *options)
{
    struct output output;
    struct error error;

    if (!output_open(&output, options->output, &error))
        die("%s", error.text);

    int status = view->write(report, &options->view, output.stream);
    bool notes_follow = view->traits & VIEW_FOR_READING && status == STATUS_OK;

    if (notes_follow && report->notes.count) {
        fputc('\n', output.stream);
        print_notes(report, output.stream);
    }
    if (!output_close(&output, status == STATUS_OK, &error))
        die("%s", error.text);
    if (!notes_follow)
        print_notes(report, stderr);
    if (status != STATUS_OK || options->fail_above < 0)
        return status;
    status = find_regression(report, options->fail_above, &error);
    if (*error.text)
        complain("%s", error.text);
    return status;
}

int run_report(const struct view *view, const struct options *options)
{
    /* Static, since they last as long as the process and freeing them would only take time. */
    static struct profile profile;
    static struct report report;
    struct error error;

    if (view->traits & VIEW_BINARY && !options->output && isatty(STDOUT_FILENO))
        die_usage("--%s writes binary data: add --output=FILE, or redirect it", view->name);
    if (!(view->traits & VIEW_LOSSLESS))
        protect_inputs(options->output, &options->input.files);
    protect_inputs(options->output, &options->input.bases);
    protect_inputs(options->output, &options->input.diff_bases);

    use_huge_pages_for_heap();
    if (!load_profile(&profile, &options->input, &options->symbols, &error))
        die("%s", error.text);
    /* It is saved to outlast this build, and so this text. */
    if (view->traits & VIEW_LOSSLESS && !profile.is_merged && !has_base(&options->input))
        save_source_facts(&profile);
    if (!report_build(&report, &profile, &options->analysis, &error))
        die("%s", error.text);
    return write_view(view, &report, options);
}
