#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/build.h"
#include "analysis/regression.h"
#include "cli/arguments.h"
#include "load.h"
#include "record/record.h"
#include "util/output.h"
#include "views/views.h"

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

static int write_view(const struct view *view, const struct report *report)
{
    struct output output;
    struct error error;

    if (!output_open(&output, report->options->output, &error))
        die("%s", error.text);

    int status = view->write(report, output.stream);
    bool notes_follow = view->traits & VIEW_FOR_READING && status == STATUS_OK;

    if (notes_follow && report->notes.count) {
        fputc('\n', output.stream);
        print_notes(report, output.stream);
    }
    if (!output_close(&output, status == STATUS_OK, &error))
        die("%s", error.text);
    if (!notes_follow)
        print_notes(report, stderr);
    if (status == STATUS_OK && report->options->fail_above >= 0 &&
        find_regression(report, &error)) {
        complain("%s", error.text);
        return STATUS_REGRESSION;
    }
    return status;
}

int main(int argc, char **argv)
{
    /* Static, since they last as long as the process and freeing them would only take time. */
    static struct options options;
    static struct profile profile;
    static struct report report;
    struct error error;

    if (argc > 1 && strcmp(argv[1], "record") == 0)
        return record_main(argc - 1, argv + 1);

    const struct view *view = parse_arguments(argc, argv, &options);

    if (view->run)
        return view->run(&options);
    if (view->traits & VIEW_BINARY && !options.output && isatty(STDOUT_FILENO))
        die_usage("--%s writes binary data: add --output=FILE, or redirect it", view->name);
    /* Only --proto keeps all that a profile holds, and so may replace it. */
    if (view->write != view_proto)
        protect_inputs(options.output, &options.inputs);
    protect_inputs(options.output, &options.bases);
    protect_inputs(options.output, &options.diff_bases);

    prepare_heap();
    if (!load_profile(&profile, &options, &error) ||
        !report_build(&report, &profile, &options, &error))
        die("%s", error.text);
    return write_view(view, &report);
}
