#include "cli/arguments.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/pattern.h"
#include "util/text.h"

/* The arguments that are left, and the flag that is being parsed. */
struct parser {
    char **next;
    const char *name;
    const char *value;       /* after '=', or NULL */
    const char *took_file;   /* a flag whose value was the next argument, and names a file */
    bool base_stood_alone;   /* it was an argument of its own */
    const struct flag *type; /* that chose the sample type */
};

static void print_row(const char *name, const char *argument, const char *help)
{
    printf("  --%-22s %s\n", argument ? intern_format("%s=%s", name, argument) : name, help);
}

static void print_help(void)
{
    puts("Usage: symprof [options] [binary] profile...\n"
         "       symprof record [options] -- command...\n"
         "       symprof agent [options] profile...\n\n"
         "Reports where a program spent its time or its memory. A profile is a pprof,\n"
         "gperftools, jemalloc or folded-stack file, the text of perf script, or - for\n"
         "standard input; several are summed. Options take one or two dashes. For\n"
         "recording, see symprof record --help. For following\n"
         "a service, see symprof agent --help.\n\nViews:");
    for (const struct view *view = views; view->help; view++)
        print_row(view->name, view->traits & VIEW_PATTERN ? "RE" : NULL, view->help);
    for (const struct flag *flag = flags; flag->help; flag++) {
        if (flag->kind == FLAG_HEADING)
            printf("\n%s:\n", flag->help);
        else
            print_row(flag->name, flag->argument, flag->help);
    }
    puts("\nAbout:");
    print_row("help", NULL, "show this text");
    print_row("version", NULL, "show the version");
}

static bool is_named(const struct parser *parser, const char *name)
{
    const char *given = parser->name;

    for (; *given && *name; given++, name++)
        if (*given != *name && !(strchr("-_", *given) && strchr("-_", *name)))
            return false;
    return *given == *name;
}

static const char *take_value(struct parser *parser)
{
    if (!parser->value && !*parser->next)
        die_usage("--%s needs a value", parser->name);
    if (parser->value)
        return parser->value;
    if (access(*parser->next, F_OK) == 0)
        parser->took_file = intern_format("--%s took %s as its value", parser->name, *parser->next);
    return *parser->next++;
}

/* A mistake in it is told before a large profile is read. */
static const char *take_pattern(struct parser *parser, const char *flag)
{
    const char *text = take_value(parser);

    pattern_free(pattern_compile(flag, text));
    return text;
}

static bool take_switch(const struct parser *parser)
{
    const char *value = parser->value;

    if (!value || strcmp(value, "true") == 0 || strcmp(value, "1") == 0)
        return true;
    if (strcmp(value, "false") != 0 && strcmp(value, "0") != 0)
        die_usage("--%s takes true, false or no value, not '%s'", parser->name, value);
    return false;
}

static int64_t take_count(struct parser *parser)
{
    const char *text = take_value(parser);
    char *end;

    errno = 0;
    long long count = strtoll(text, &end, 10);
    if (end == text || *end || errno || count < 0)
        die_usage("--%s needs a whole number, 0 or more, not '%s'", parser->name, text);
    return count;
}

static double take_number(struct parser *parser, const struct flag *flag)
{
    const char *text = take_value(parser);
    char *end;
    double number = strtod(text, &end);
    bool has_percent_sign = strcmp(flag->argument, "PCT") == 0 && strcmp(end, "%") == 0;

    if (end == text || (*end && !has_percent_sign) || !isfinite(number) || number < 0)
        die_usage("--%s needs a number, 0 or more, not '%s'", parser->name, text);
    return number;
}

static struct moment take_moment(struct parser *parser)
{
    const char *text = take_value(parser);
    struct moment moment;

    if (!parse_moment(text, &moment))
        die_usage("--%s needs seconds since the run began (1.5, 200ms, 10m), a time before its end "
                  "(-10s) or a clock time (03:00, 2026-12-30T03:00), not '%s'",
                  parser->name, text);
    return moment;
}

static void choose_flagged_type(struct parser *parser, const struct flag *flag)
{
    if (parser->type && parser->type != flag)
        die_usage("--%s and --%s are both sample types; choose one", parser->type->name,
                  flag->name);
    parser->type = flag;
}

static void set_flag(struct parser *parser, const struct flag *flag, struct options *options)
{
    void *field = (char *)options + flag->field;

    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)field = take_switch(parser);
        break;
    case FLAG_TEXT:
        *(const char **)field = strcmp(flag->argument, "RE") == 0 ? take_pattern(parser, flag->name)
                                                                  : take_value(parser);
        break;
    case FLAG_LIST:
        parser->base_stood_alone |= !parser->value && strcmp(flag->argument, "PROFILE") == 0;
        ARRAY_PUSH(*(string_list *)field, take_value(parser));
        break;
    case FLAG_COUNT:
        *(int64_t *)field = take_count(parser);
        break;
    case FLAG_NUMBER:
        *(double *)field = take_number(parser, flag);
        break;
    case FLAG_MOMENT:
        *(struct moment *)field = take_moment(parser);
        break;
    case FLAG_SAMPLE_TYPE:
        if (take_switch(parser))
            choose_flagged_type(parser, flag);
        break;
    case FLAG_GRANULARITY:
        if (take_switch(parser))
            options->analysis.granularity = (enum granularity)flag->field;
        break;
    case FLAG_HEADING:
        break;
    }
}

/* Those who come from either pprof try its flags first. */
static void refuse_option(const struct parser *parser)
{
    static const char *const interactive = "--html --output=FILE, and open that in a browser";
    const struct {
        const char *name, *instead;
    } others[] = {
        {"web", interactive},
        {"http", interactive},
        {"weblist", interactive},
        {"gv", "--svg or --pdf"},
        {"evince", "--pdf"},
        {"ps", "--pdf"},
        {"gif", "--png"},
        {"raw", "--proto or --traces"},
        {"kcachegrind", "--callgrind"},
        {"lib_prefix", "--symbol-path"},
        {"flamegraph", "--flame"},
        {"folded", "--collapsed"},
        {"mean_delay", "--total_delay and --contentions"},
        {"show_bytes", "--unit=B"},
        {"peak_space", "--peak"},
    };

    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (is_named(parser, others[i].name))
            die_usage("unknown option --%s; use %s", parser->name, others[i].instead);
    die_usage("unknown option --%s; see symprof --help", parser->name);
}

static void parse_option(struct parser *parser, struct options *options, const struct view **chosen)
{
    if (is_named(parser, "help") || is_named(parser, "h")) {
        print_help();
        exit(STATUS_OK);
    }
    if (is_named(parser, "version")) {
        puts("symprof (" PACKAGE_NAME ") " PACKAGE_VERSION);
        exit(STATUS_OK);
    }
    if (is_named(parser, "o"))
        parser->name = "output";

    for (const struct flag *flag = flags; flag->help; flag++) {
        if (flag->name && is_named(parser, flag->name)) {
            set_flag(parser, flag, options);
            return;
        }
    }
    for (const struct view *view = views; view->help; view++) {
        if (!is_named(parser, view->name))
            continue;
        if (view->traits & VIEW_PATTERN)
            options->view.pattern = take_pattern(parser, view->name);
        else if (!take_switch(parser))
            return;
        if (*chosen && (*chosen)->write != view->write)
            die_usage("--%s and --%s are both views; choose one", (*chosen)->name, view->name);
        *chosen = view;
        return;
    }
    refuse_option(parser);
}

static void check_combination(const struct parser *parser, const struct options *options)
{
    if (!options->input.files.count && parser->took_file)
        die_usage("no profile given: %s", parser->took_file);
    if (!options->input.files.count)
        die_usage("no profile given. Usage: symprof [options] [binary] profile...; see --help");
    if (options->input.bases.count && options->input.diff_bases.count)
        die_usage("--base and --diff_base cannot be used together");
    if (options->analysis.normalize && !has_base(&options->input))
        die_usage("--normalize needs --base or --diff_base");
    if (parser->type && options->analysis.sample_index)
        die_usage("--%s and --sample_index are both sample types; choose one", parser->type->name);
    if (options->fail_above >= 0 && !has_base(&options->input))
        die_usage("--fail-above needs --base or --diff_base");
}

static void warn_of_surprises(const struct options *options, bool has_view)
{
    const char *extension = options->output ? strrchr(options->output, '.') : NULL;

    if (options->analysis.node_fraction > 1 || options->analysis.edge_fraction > 1)
        complain("a fraction above 1 hides everything: for 5%%, give 0.05");
    for (const struct view *view = views; !has_view && extension && view->help; view++)
        if (!(view->traits & VIEW_FOR_READING) && strcmp(extension + 1, view->name) == 0)
            complain("%s gets the table of --text; did you mean --%s?", options->output,
                     view->name);
}

/* After `--diff_base old.*`, the shell has made all the base's runs but one into new ones. */
static void warn_of_expanded_base(const struct parser *parser, const struct input_options *input)
{
    const string_list *bases = input->bases.count ? &input->bases : &input->diff_bases;

    if (input->runs && bases->count == 1 && parser->base_stood_alone && input->files.count > 2)
        complain("the base is %s alone. For several runs, write --diff_base='old.*'",
                 bases->items[0]);
}

static void settle_type(const struct parser *parser, const struct view *view,
                        struct analysis_options *analysis)
{
    analysis->lists_leaks = view->write == view_leaks;
    analysis->lists_waits = view->write == view_locks || view->write == view_stalls;
    analysis->needs_timeline = view->traits & VIEW_IN_TIME_ORDER;
    analysis->shows_timeline = view->traits & (VIEW_TIMELINE | VIEW_IN_TIME_ORDER) &&
                               view->write != view_json && view->write != view_proto;
    analysis->keeps_zeros = view->traits & VIEW_LOSSLESS;
    if (parser->type) {
        analysis->sample_index = flagged_types[parser->type->field];
        analysis->type_flag = parser->type->name;
    } else if (analysis->lists_leaks && !analysis->sample_index) {
        analysis->sample_index = "inuse_space";
        analysis->type_flag = view->name;
    }
}

const struct view *parse_arguments(int argc, char **argv, struct options *options)
{
    struct parser parser = {.next = argv + (argc > 0)};
    const struct view *view = NULL;
    bool options_ended = false;

    *options = OPTIONS_DEFAULT;
    while (*parser.next) {
        const char *argument = *parser.next++;

        if (options_ended || argument[0] != '-' || !argument[1]) {
            ARRAY_PUSH(options->input.files, argument);
        } else if (strcmp(argument, "--") == 0) {
            options_ended = true;
        } else {
            const char *name = argument + (argument[1] == '-' ? 2 : 1);
            size_t length = strcspn(name, "=");

            parser.name = intern_bytes(name, length);
            parser.value = name[length] ? name + length + 1 : NULL;
            parse_option(&parser, options, &view);
        }
    }
    check_combination(&parser, options);
    warn_of_surprises(options, view);
    warn_of_expanded_base(&parser, &options->input);
    if (!view)
        view = &views[0];
    if (options->view.inverted && view->write != view_flame)
        die_usage("--inverted needs --flame. In text, use --callers=RE; --html has a button");
    options->input.keep_labels = view->traits & VIEW_LABELS;
    options->input.keep_timeline = view->traits & (VIEW_TIMELINE | VIEW_IN_TIME_ORDER);
    options->analysis.subject_flag = view->name;
    settle_type(&parser, view, &options->analysis);
    connect_stages(options);
    return view;
}
